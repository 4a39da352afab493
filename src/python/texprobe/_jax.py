"""sample and resample inside jax.jit, jax.vmap and jax.grad, as callbacks to _xla.

A texture whose data is traced is an operand of the callback like any other. One that was made beforehand is
a constant to JAX. That holds only between two changes of its texels, so a change first waits for what JAX has
been asked to compute.
"""

from __future__ import annotations

import contextlib
import math
from numbers import Number
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _arrays as arrays
from ._errors import HOST, wrong_array, wrong_points
from ._layout import IN_PLACE
from ._library import native
from ._transform import check_shapes
from ._xla import Sampler

if TYPE_CHECKING:
    from ._native import Memory

try:
    from jax.experimental.buffer_callback import buffer_callback
except ImportError:
    raise ValueError(
        f"JAX {jax.__version__} has no buffer_callback, which a texture needs inside jax.jit, jax.grad or "
        "jax.vmap. Update JAX, or call the texture outside them."
    ) from None


def result_of(sampler: Sampler, coords: Any) -> Any:
    fetch = sampler.fetch
    shape = fetch.points_shape(coords.shape) + fetch.channel_shape
    return jax.ShapeDtypeStruct(shape, fetch.dtype_under(sampler.interpolation))


def queue(sampler: Sampler, result: Any, data: Any, *operands: Any, **options: Any) -> Any:
    """To one texture the new axis of vmap is only more points. Traced data is a texture for each."""
    method = "broadcast_all" if data is None else "sequential"
    return buffer_callback(sampler, result, vmap_method=method, **options)(data, *operands)


def values(sampler: Sampler, data: Any, coords: Any, layers: Any, lods: Any) -> Any:
    return queue(sampler, result_of(sampler, coords), data, coords, layers, lods)


def require_gradient(sampler: Sampler) -> None:
    if not sampler.has_gradient:
        raise ValueError(
            "JAX asks for a gradient, which this call does not give. Pass its arrays through "
            'jax.lax.stop_gradient, or sample with interpolation="linear".'
        )


def values_and_change(sampler: Sampler, operands: Any, tangents: Any) -> tuple[Any, Any]:
    """Finds the slopes with the values, a channel at a time, so that the texture may change before a
    backward pass. JAX derives its reverse mode from this."""
    require_gradient(sampler)
    found, coords, channel_shape = of_constant(sampler, *operands), operands[1], sampler.fetch.channel_shape
    changes = []
    for channel in np.eye(math.prod(channel_shape), dtype=np.float32):
        incoming = jnp.broadcast_to(channel.reshape(channel_shape), found.shape)
        change = queue(sampler, coords, *operands, incoming) * tangents[1]
        changes.append(change.sum(-1) if sampler.fetch.axes > 1 else change)
    return found, jnp.stack(changes, -1).reshape(found.shape)


def values_and_operands(sampler: Sampler, *operands: Any) -> tuple[Any, Any]:
    require_gradient(sampler)
    return of_traced(sampler, *operands), operands


def gradients(sampler: Sampler, operands: Any, incoming: Any) -> tuple[Any, ...]:
    """Each has a callback of its own, so that jit drops one that nobody asked for."""
    data, coords = operands[:2]
    by_texel = None
    if jnp.issubdtype(data.dtype, np.floating):
        zeros = jnp.zeros(data.shape, np.float32)
        place = len(jax.tree.leaves((operands, incoming)))
        by_texel = queue(sampler, zeros, *operands, incoming, zeros, input_output_aliases={place: 0})
        by_texel = by_texel.astype(data.dtype)
    return by_texel, queue(sampler, coords, *operands, incoming), None, None


of_constant = jax.custom_jvp(values, nondiff_argnums=(0,))
of_constant.defjvp(values_and_change)
of_traced = jax.custom_vjp(values, nondiff_argnums=(0,))
of_traced.defvjp(values_and_operands, gradients)


def outline(kind: str, data: Any) -> Memory:
    """Traced data, as it will be. Nothing reads its address."""
    refuse_in_place(kind)
    dtype, size = arrays.element_type(data.dtype)
    strides = arrays.packed_strides(data.shape, size)
    return native.Memory(arrays.library_of(data), None, size, data.shape, strides, dtype, size, HOST, 0, True)


def refuse_in_place(kind: str) -> None:
    if kind in IN_PLACE:
        raise ValueError(
            f"a {kind!r} texture reads an array in place, and a function that JAX traces would not know of "
            "that array. Use a kind that copies, or call the texture outside the function."
        )


def operand(name: str, value: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """jit turns a number into an array with no axes, so that is taken for all points."""
    array = jnp.asarray(value)
    if not array.shape and np.can_cast(array.dtype, dtype, "same_kind"):
        return jnp.broadcast_to(array.astype(dtype), shape)
    if (array.shape, array.dtype) != (shape, dtype):
        given: Any = SimpleNamespace(shape=array.shape, dtype=array.dtype, library=arrays.library_of(array))
        raise wrong_array(name, given, shape, dtype)
    return array


def sample(texture: Any, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int) -> Any:
    if out is not None:
        raise ValueError(
            "out is given inside jax.jit, jax.grad or jax.vmap, which only return. Leave it out."
        )
    refuse_in_place(texture.kind)
    fetch, shape = texture._fetch, np.shape(coords)
    if fetch.axes > 1 and shape[-1:] != (fetch.axes,):
        raise wrong_points(shape, fetch.axes)
    coords, points = operand("coords", coords, shape, fetch.point_dtype), fetch.points_shape(shape)
    layers, layer = (
        (None, layer) if isinstance(layer, Number) else (operand("layer", layer, points, "int32"), 0)
    )
    lods, lod = (None, lod) if isinstance(lod, Number) else (operand("lod", lod, points, "float32"), 0)
    has_gradient = bool(interpolation or texture._is_linear)
    sampler = Sampler(texture._open(), fetch, interpolation, has_gradient, layer, lod)
    result, operands = result_of(sampler, coords), (texture._traced_data, coords, layers, lods)
    if texture._traced_data is None:
        sampler.check_rules(result, *operands)
        texture._is_read_by_jax = True
    if result.dtype != np.float32:
        return values(sampler, *jax.lax.stop_gradient(operands))
    return (of_constant if texture._traced_data is None else of_traced)(sampler, *operands)


def resample(
    texture: Any, matrix: Any, offset: Any, grid: tuple[int, ...], layer: Any, lod: Any, out: Any, number: int
) -> Any:
    """tp_resample reads its matrix on the host, so JAX computes the points instead."""
    axes = len(grid)
    factors = jnp.asarray(np.eye(axes) if matrix is None else matrix, np.float32)
    shift = jnp.asarray(offset, np.float32)
    check_shapes(factors, shift, axes)
    centres = reversed(jnp.indices(grid, np.float32) + 0.5)
    coords = sum((centre[..., None] * factors[:, axis] for axis, centre in enumerate(centres)), shift)
    if texture._is_normalized:
        coords /= np.float32(texture._layout.spatial_shape()[::-1])
    return sample(texture, coords, layer, lod, out, number)


def finish_reads(device: int | str) -> None:
    """Comes before a change of the texels. A read that anybody can see the result of has a live array."""
    probe = jnp.zeros(())
    if arrays.library_of(probe).is_traced(probe):
        raise ValueError(
            "the texture is changed inside jax.jit, which would happen once, and before all of the "
            "function's samples. Change it between two calls of the function."
        )
    for array in jax.live_arrays("cpu" if device == "cpu" else "cuda"):
        with contextlib.suppress(RuntimeError):  # it was deleted since, or has an error for its owner
            array.block_until_ready()
