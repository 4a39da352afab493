"""sample, resample and upload as torch operators, so that torch.compile keeps them in its graph.

Tracing imports this module, and runs its last three functions in place of Texture's. Whatever an operator
cannot express, mistakes too, is left to the ordinary method, outside the graph.

The texels are no tensor, so torch cannot see that a sample depends on an upload. Each operator therefore
claims to change one small tensor, the baton, which keeps them all in the program's order. Declaring an effect
would say that more plainly, but Inductor 2.11 reorders effects.

A tensor that is read in place is an operand as well, so that the graph orders its own writes to it.
"""

# torch is not installed where the types are checked.
# mypy: disable-error-code="untyped-decorator"
from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

from ._layout import IN_PLACE
from ._tracing import TEXTURES
from ._transform import transform
from ._warp import INTERPOLATIONS

LIBRARY = torch.library.Library("texprobe", "DEF")
HAS_OPERATORS = hasattr(torch.library, "register_fake")  # since torch 2.4


def operator(schema: str, *tags: str) -> Any:
    """Defines an operator that takes the baton and a texture's key first. One with a result takes its shape
    and dtype last, and has it on the baton's device."""

    def define(function: Any) -> Any:
        name = function.__name__.removeprefix("run_")
        has_result = schema.endswith("Tensor")

        def run(baton: Any, key: int, *arguments: Any) -> Any:
            if (texture := TEXTURES.get(key)) is None:
                raise ValueError("the texture is closed.")
            with torch.no_grad():  # tracing has refused gradients, and a graph may drop a detach()
                if not has_result:
                    return function(texture, *arguments)
                return function(texture, *arguments[:-2], result(baton, *arguments))

        def result(baton: Any, *arguments: Any) -> Any:
            return baton.new_empty(arguments[-2], dtype=arguments[-1]) if has_result else None

        if HAS_OPERATORS:
            known_tags = [getattr(torch.Tag, tag) for tag in tags if hasattr(torch.Tag, tag)]
            LIBRARY.define(f"{name}(Tensor(a!) baton, SymInt texture, {schema}", tags=known_tags)
            LIBRARY.impl(name, run, "CompositeExplicitAutograd")
            torch.library.register_fake(f"texprobe::{name}", result, lib=LIBRARY)
        return function

    return define


RESULT = "SymInt[] shape, ScalarType dtype) -> Tensor"


POINTS = "Tensor coords, Tensor? layers, Tensor? lods, SymInt layer, float lod, int interpolation"


def reading(texture: Any, texels: Any) -> Any:
    """The compiled module's texture. A graph may keep a tensor's latest values elsewhere until it ends, and
    then this is a new texture like it, over those."""
    own, native = texture._in_place, texture._open()
    if texels is None or (texels.data_ptr(), texels.stride()) == (texture._desc.device_data, own.stride()):
        return native
    return texture._moved_to(own.new_empty_strided(own.shape, own.stride()).copy_(texels))


def sample_with(
    native: Any, coords: Any, layers: Any, lods: Any, layer: int, lod: float, interpolation: int, out: Any
) -> Any:
    return native.sample(
        coords, layer if layers is None else layers, lod if lods is None else lods, out, interpolation
    )


@operator(f"{POINTS}, {RESULT}")
def run_sample(texture: Any, *arguments: Any) -> Any:
    return sample_with(texture._open(), *arguments)


# A CUDA graph would copy the whole tensor before each run.
@operator(f"Tensor texels, {POINTS}, {RESULT}", "cudagraph_unsafe")
def run_sample_in_place(texture: Any, texels: Any, *arguments: Any) -> Any:
    return sample_with(reading(texture, texels), *arguments)


# The matrix and the offset are each a tensor, or else numbers. The host reads them, as a CUDA graph would
# not.
@operator(
    f"Tensor? texels, Tensor? matrix, float[] factors, Tensor? offset, float[] shift, "
    f"SymInt layer, float lod, int interpolation, {RESULT}",
    "cudagraph_unsafe",
)
def run_resample(
    texture: Any,
    texels: Any,
    matrix: Any,
    factors: Any,
    offset: Any,
    shift: Any,
    layer: int,
    lod: float,
    interpolation: int,
    out: Any,
) -> Any:
    axes = len(shift)
    matrix = np.reshape(factors, (axes, axes)) if matrix is None else matrix
    numbers = transform(matrix, shift if offset is None else offset, axes)
    return reading(texture, texels).resample(
        *numbers, tuple(out.shape[:axes]), layer, lod, out, interpolation
    )


@operator("Tensor data, int level) -> ()")
def run_upload(texture: Any, data: Any, level: int) -> None:
    texture._before_change()
    texture._open().upload(data, level, tuple(data.shape), str(data.dtype).removeprefix("torch."))


class Batons:
    """Has an attribute for each device. A CUDA graph may change only a tensor on its GPU that never moves."""


@torch.compiler.assume_constant_result
def make_baton(device: str) -> str:
    """Runs while tracing, and returns the attribute's name."""
    name = device.replace(":", "_")
    if not hasattr(Batons, name):
        with torch.inference_mode(False):
            setattr(Batons, name, torch.empty(1, device=device))
        torch._dynamo.mark_static_address(getattr(Batons, name))
    return name


def baton_of(texture: Any) -> Any:
    return getattr(Batons, make_baton(texture._torch_device))


@torch.compiler.disable
def outside_the_graph(method: Any, *arguments: Any, **keywords: Any) -> Any:
    return method(*arguments, **keywords)


def is_operand(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and not (value.requires_grad and torch.is_grad_enabled())


def can_trace(texture: Any, out: Any, shape: tuple[int, ...], dtype: Any) -> bool:
    if not HAS_OPERATORS or texture._native is None:
        return False
    if texture.kind in IN_PLACE and not is_operand(texture._in_place):
        return False  # the graph could not see what is read, and might move a write to it past the read
    if out is None:
        return True
    wanted = (shape, dtype, baton_of(texture).device)
    return is_operand(out) and out.is_contiguous() and (tuple(out.shape), out.dtype, out.device) == wanted


def result_dtype(texture: Any, interpolation: int) -> Any:
    return getattr(torch, texture._fetch.dtype_under(interpolation))


def sample(texture: Any, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int) -> Any:
    fetch, dtype = texture._fetch, result_dtype(texture, interpolation)
    layers, layer_number = (layer, 0) if is_operand(layer) else (None, layer)
    lods, lod_number = (lod, 0.0) if is_operand(lod) else (None, lod)
    if is_operand(coords) and isinstance(layer_number, int) and isinstance(lod_number, (int, float)):
        shape = fetch.points_shape(coords.shape) + fetch.channel_shape
        if can_trace(texture, out, shape, dtype):
            names = (baton_of(texture), texture._key)
            call = (coords, layers, lods, layer_number, lod_number, interpolation, shape, dtype)
            if texture.kind in IN_PLACE:
                values = torch.ops.texprobe.sample_in_place(*names, texture._in_place, *call)
            else:
                values = torch.ops.texprobe.sample(*names, *call)
            return values if out is None else out.copy_(values)
    return outside_the_graph(texture._sample, coords, layer, lod, out, interpolation)


def flatten(value: Any, shape: tuple[int, ...]) -> list[float] | None:
    """The numbers in nested lists of this shape. None for anything else."""
    if not shape:
        return [float(value)] if isinstance(value, (int, float)) else None
    if not isinstance(value, (list, tuple)) or len(value) != shape[0]:
        return None
    numbers = [number for part in value for number in flatten(part, shape[1:]) or []]
    return numbers if len(numbers) == math.prod(shape) else None


def tensor_or_numbers(value: Any, shape: tuple[int, ...]) -> tuple[Any, list[float] | None]:
    value = torch.as_tensor(value) if isinstance(value, np.ndarray) else value
    return (value, [0.0] * math.prod(shape)) if is_operand(value) else (None, flatten(value, shape))


def resample(
    texture: Any,
    matrix: Any,
    offset: Any,
    grid: tuple[int, ...],
    layer: int,
    lod: float,
    out: Any,
    interpolation: int,
) -> Any:
    shape, dtype = grid + texture._fetch.channel_shape, result_dtype(texture, interpolation)
    axes = len(grid)
    identity = [[float(row == column) for column in range(axes)] for row in range(axes)]
    factors = tensor_or_numbers(identity if matrix is None else matrix, (axes, axes))
    shift = tensor_or_numbers([offset] * axes if isinstance(offset, (int, float)) else offset, (axes,))
    gives_tensor = texture._is_from_torch or out is not None
    if gives_tensor and factors[1] and shift[1] and can_trace(texture, out, shape, dtype):
        values = torch.ops.texprobe.resample(
            baton_of(texture),
            texture._key,
            texture._in_place,
            *factors,
            *shift,
            layer,
            lod,
            interpolation,
            shape,
            dtype,
        )
        return values if out is None else out.copy_(values)
    name = INTERPOLATIONS[interpolation - 1] if interpolation else None
    return outside_the_graph(
        texture.resample, matrix, offset, grid, layer=layer, lod=lod, out=out, interpolation=name
    )


def upload(texture: Any, data: Any, level: int) -> None:
    shape, dtype = texture.level_shape(level), getattr(torch, texture._layout.format.dtype)
    is_expected = is_operand(data) and (tuple(data.shape), data.dtype) == (shape, dtype)
    if is_expected and can_trace(texture, None, shape, dtype):
        if texture.kind in IN_PLACE:
            texture._in_place.detach().copy_(data)
            return
        torch.ops.texprobe.upload(baton_of(texture), texture._key, data.detach(), level)
        if level == 0:
            texture._texels = None
    else:
        outside_the_graph(texture.upload, data, level)
