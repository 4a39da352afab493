"""Texture.sample in torch's autograd.

The texels are a copy, so the tensor that they came from need not be kept. A stand-in with its shape and no
memory takes its place in the graph at the time of the copy, and hands the gradient by texel on.
"""

# torch is not installed where the types are checked.
# mypy: disable-error-code="misc, untyped-decorator"
from __future__ import annotations

from typing import Any

import torch

from . import _arrays as arrays
from . import _warp as warp
from ._errors import no_gradient
from ._tensors import pack_gradients, refuse_second_derivative, scratch_for


class StandIn(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, data: Any) -> Any:
        return data.new_zeros(()).expand(data.shape)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return gradient


def stand_in(data: Any) -> Any:
    """A tensor that has a forward derivative and no other stands for itself, and is refused when sampled."""
    return StandIn.apply(data) if data.requires_grad else data


def packed_array(tensor: Any) -> warp.Array:
    return warp.NO_ARRAY if tensor is None else (tensor.data_ptr(), *warp.NO_ARRAY[1:])


class Backward(torch.autograd.Function):
    """A function of its own, so that a second derivative is refused instead of coming out as zero."""

    @staticmethod
    def forward(_: Any, incoming: Any, coords: Any, texels: Any, layer: Any, sampled: Any) -> tuple[Any, Any]:
        needs_coords, needs_texels = sampled.needs_input_grad[:2]
        by_coords = coords.new_empty(coords.shape) if needs_coords else None
        by_texel = coords.new_zeros(texels.shape) if needs_texels else None
        scratch = scratch_for(by_texel)
        gradients = pack_gradients(packed_array(by_texel), packed_array(by_coords), scratch)
        sampled.native.sample_backward(coords, layer, 0.0, incoming, sampled.interpolation, gradients)
        return by_coords, None if by_texel is None else by_texel.to(texels)

    backward = staticmethod(refuse_second_derivative)


class Sample(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, coords: Any, texels: Any, layer: Any, texture: Any, interpolation: int) -> Any:
        context.native = texture._open()
        context.version = context.native.version
        context.interpolation = interpolation or warp.LINEAR
        # torch notices a change to what is saved here, and so to a tensor that is read in place.
        layers, in_place = (value if torch.is_tensor(value) else None for value in (layer, texture._in_place))
        context.layer = layer if layers is None else None
        context.save_for_backward(coords, texels, layers, in_place)
        return context.native.sample(coords, layer, 0.0, None, interpolation)

    @staticmethod
    def backward(context: Any, incoming: Any) -> tuple[Any, ...]:
        coords, texels, layers, _ = context.saved_tensors
        if context.needs_input_grad[0] and context.native.version != context.version:
            raise RuntimeError(
                "the texture was uploaded to after it was sampled, and the gradient by coords needs the old "
                "texels. Call backward first, or create another texture."
            )
        layer = context.layer if layers is None else layers
        return *Backward.apply(incoming, coords, texels, layer, context), None, None, None


@torch.compiler.disable
def differentiable_sample(
    texture: Any, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int
) -> Any:
    if torch._C._are_functorch_transforms_active():
        raise NotImplementedError(
            "a texture's sample has no gradient under torch.func. Use torch.autograd.grad, or "
            "texprobe.torch.grid_sample."
        )
    texels = texture._texels
    name = "coords" if arrays.library_of(coords).needs_gradient(coords) else "data"
    has_gradient = (interpolation or texture._is_linear) and (texels is None or texels.requires_grad)
    reads_level_0 = isinstance(lod, (int, float)) and lod == 0
    if not (has_gradient and reads_level_0 and out is None and torch.is_tensor(coords)):
        raise no_gradient(name)
    return Sample.apply(coords, texels, layer, texture, interpolation)


def sample(texture: Any, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int) -> Any:
    if not torch.is_grad_enabled():
        return texture._sample(coords, layer, lod, out, interpolation)
    return differentiable_sample(texture, coords, layer, lod, out, interpolation)
