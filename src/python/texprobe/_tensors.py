"""What texprobe.torch and Texture's autograd share: tensors as the arrays of texprobe/warp.h."""

from __future__ import annotations

from typing import Any

import torch

from . import _warp as warp

TYPES = {getattr(torch, name): number for name, (number, _) in warp.TYPES.items() if hasattr(torch, name)}


def pack_gradients(by_texel: warp.Array, by_coords: warp.Array, scratch: Any) -> bytes:
    memory = (0, 0) if scratch is None else (scratch.data_ptr(), scratch.nbytes)
    return warp.GRADIENTS.pack(*by_texel, *by_coords, *memory)


def scratch_for(by_texel: Any) -> Any:
    """Memory for a sum that is the same in every run, if torch is set to ask for one. The CPU's always is. At
    the gradient's own size, the sum takes two passes."""
    if by_texel is None or not by_texel.is_cuda or not torch.are_deterministic_algorithms_enabled():
        return None
    return by_texel.new_empty(by_texel.numel() // 2 + 2, dtype=torch.int64)


def refuse_second_derivative(*_: Any) -> Any:
    raise NotImplementedError(
        "texprobe's sampling has no second derivative. Use finite differences of the first."
    )
