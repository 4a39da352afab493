"""Where a texture lives, and where it finds its texels."""

from __future__ import annotations

import operator
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays as arrays
from ._errors import HOST, wrong_device
from ._layout import AXES, IN_PLACE, Layout, whole
from ._library import Limits, TextureDesc, call

if TYPE_CHECKING:
    from ._native import Memory


def read_data(kind: str, data: Any) -> Memory:
    if kind not in IN_PLACE:
        return arrays.packed("data", data)
    library = arrays.library_of(data)
    return library.read(library.alias(data))


def device_number(device: Any, data: Memory) -> int | None:
    """HOST, a GPU's number, or None for the current GPU."""
    if device is None:
        return data.device if data.device >= 0 else None
    if hasattr(device, "__index__"):
        return whole("device", operator.index(device))
    if not (named := re.fullmatch(r"(cpu|cuda)(?::(\d+))?", str(device))):  # a torch.device prints like this
        raise ValueError(f"device is {device!r}. Use 'cpu', or a GPU's number.")
    if named[1] == "cpu":
        return HOST
    return whole("device", int(named[2])) if named[2] else None


def check_alignment(desc: TextureDesc, layout: Layout, data: Memory) -> None:
    """libtexprobe checks this too, but its advice is for C."""
    limits = Limits()
    call("tp_texture_limits_sized", desc, limits)
    copying = f"use the kind {'1d' if layout.kind == 'buffer' else '2d'!r}, which copies"
    if desc.pitch_bytes % limits.pitch_alignment_bytes:
        texel_bytes = np.dtype(data.dtype).itemsize * layout.format.elements
        multiple = max(limits.pitch_alignment_bytes // texel_bytes, 1)
        raise ValueError(
            f"the rows of data are {desc.pitch_bytes} bytes apart, and the device needs a multiple of "
            f"{limits.pitch_alignment_bytes}. Allocate rows of {-(-desc.width // multiple) * multiple} "
            f"texels and pass data[:, :{desc.width}], or {copying}."
        )
    if data.address % limits.data_alignment_bytes:
        # JAX aligns its arrays less than a GPU's textures need, so a copy of one may be no better.
        advice = (
            copying.capitalize()
            if isinstance(data.library, arrays.Jax)
            else f"Pass a copy of it, or {copying}"
        )
        raise ValueError(
            f"data starts {data.address % limits.data_alignment_bytes} bytes past a multiple of "
            f"{limits.data_alignment_bytes}. {advice}."
        )


def place_in_array(desc: TextureDesc, layout: Layout, data: Memory) -> None:
    has_packed_rows = data.packed_axes >= len(data.shape) - len(AXES[layout.kind]) + 1
    if not has_packed_rows or (data.device == HOST and not desc.on_cpu):
        wanted = "an array" if desc.on_cpu else "a device array"
        raise ValueError(f"a {layout.kind!r} texture reads data in place. Pass {wanted} with packed rows.")
    if desc.has_device and data.device not in (desc.device, arrays.ANY_GPU):
        raise wrong_device("data", data.device, desc.device)
    if layout.kind == "pitched_2d":
        if data.strides[0] <= 0:
            raise ValueError("the rows of data repeat or run backwards. Pass a copy.")
        desc.pitch_bytes = data.strides[0]
    desc.device_data, desc.read_only = data.address, data.is_readonly
    check_alignment(desc, layout, data)


def place(desc: TextureDesc, layout: Layout, data: Memory, device: Any) -> None:
    number = device_number(device, data)
    if number == HOST:
        if data.device != HOST:
            raise wrong_device("data", data.device, HOST)
        desc.on_cpu = True
    elif number is not None:
        desc.has_device, desc.device = True, number
    if layout.kind in IN_PLACE:
        place_in_array(desc, layout, data)
    else:
        desc.data = data.address
