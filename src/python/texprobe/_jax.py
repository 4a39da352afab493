"""sample and resample inside jax.jit, jax.vmap and jax.grad.

XLA calls back with its buffers and its stream, and the ordinary compiled call queues the kernel there, so
the host never waits. To JAX the callback is a pure function of the points. That is true only between two
changes of the texels, so a change first waits for what JAX has been asked to compute.
"""

# JAX is not installed where the types are checked.
# mypy: disable-error-code="untyped-decorator"
from __future__ import annotations

import contextlib
import functools
import math
from dataclasses import dataclass
from numbers import Number
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _arrays as arrays
from . import _warp as warp
from ._errors import HOST, wrong_array, wrong_points
from ._layout import IN_PLACE, Fetch
from ._transform import check_shapes

try:
    from jax.experimental.buffer_callback import buffer_callback
except ImportError:
    raise ValueError(
        f"JAX {jax.__version__} has no buffer_callback, which a texture needs inside jax.jit, jax.grad or "
        "jax.vmap. Update JAX, or call the texture outside them."
    ) from None


def as_array(context: Any, buffer: Any) -> Any:
    if buffer.__dlpack_device__()[0] not in arrays.DLPACK_GPUS:
        return np.asarray(buffer)
    interface = {**buffer.__cuda_array_interface__, "stream": context.stream}
    return SimpleNamespace(__cuda_array_interface__=interface)


def none_of(like: Any, device: int) -> Any:
    """An array with one more axis, of length 0. It has an address, since NULL would mean no array at all."""
    empty = np.empty((0, *like.shape), like.dtype)
    return empty if device == HOST else SimpleNamespace(__cuda_array_interface__=empty.__array_interface__)


@dataclass(frozen=True)
class Sampler:
    """The callback, with all of a call but its arrays. Equal ones share what JAX has compiled, and that keeps
    the texture alive."""

    texture: Any  # the compiled module's
    fetch: Fetch
    interpolation: int
    has_gradient: bool
    layer: int
    lod: float

    def __call__(self, context: Any, *buffers: Any) -> None:
        self.write(*[None if buffer is None else as_array(context, buffer) for buffer in buffers])

    def write(self, out: Any, coords: Any, layers: Any, lods: Any, incoming: Any = None) -> None:
        """The values, or with `incoming` the gradient by coords."""
        layer, lod = self.layer if layers is None else layers, self.lod if lods is None else lods
        if incoming is None:
            self.texture.sample(coords, layer, lod, out, self.interpolation)
            return
        by_coords = (arrays.packed("out", out).address, *warp.NO_ARRAY[1:])
        gradients, interpolation = warp.GRADIENTS.pack(*warp.NO_ARRAY, *by_coords, 0, 0), self.interpolation
        self.texture.sample_backward(coords, layer, lod, incoming, interpolation or warp.LINEAR, gradients)

    def queue(self, result: Any, *operands: Any) -> Any:
        """Under vmap every operand gets the new axis, which to the texture is only more points."""
        return buffer_callback(self, result, vmap_method="broadcast_all")(*operands)

    def result(self, coords: Any) -> Any:
        shape = self.fetch.points_shape(coords.shape) + self.fetch.channel_shape
        return jax.ShapeDtypeStruct(shape, self.fetch.dtype_under(self.interpolation))

    def check_rules(self, *operands: Any) -> None:
        """Samples no points, so that a mistake is a ValueError now, and no failure of XLA later."""
        like = (self.result(operands[0]), *operands)
        self.write(*[None if array is None else none_of(array, self.texture.device) for array in like])


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def values_at(sampler: Sampler, coords: Any, layers: Any, lods: Any) -> Any:
    return sampler.queue(sampler.result(coords), coords, layers, lods)


@values_at.defjvp
def values_and_change(sampler: Sampler, operands: Any, tangents: Any) -> tuple[Any, Any]:
    """Finds the slopes along with the values, a channel at a time. JAX derives its reverse mode from that."""
    values, coords, channel_shape = values_at(sampler, *operands), operands[0], sampler.fetch.channel_shape
    if values.dtype != np.float32:
        return values, np.zeros(values.shape, jax.dtypes.float0)
    if not sampler.has_gradient:
        raise ValueError(
            "JAX asks for a gradient, which this call does not give. Pass its arrays through "
            'jax.lax.stop_gradient, or sample with interpolation="linear".'
        )
    changes = []
    for channel in np.eye(math.prod(channel_shape), dtype=np.float32):
        incoming = jnp.broadcast_to(channel.reshape(channel_shape), values.shape)
        change = sampler.queue(coords, *operands, incoming) * tangents[0]
        changes.append(change.sum(-1) if sampler.fetch.axes > 1 else change)
    return values, jnp.stack(changes, -1).reshape(values.shape)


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
    if texture.kind in IN_PLACE:
        raise ValueError(
            f"a {texture.kind!r} texture reads an array in place, and a function that JAX traces would not "
            "know of that array. Use a kind that copies, or call the texture outside the function."
        )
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
    sampler.check_rules(coords, layers, lods)
    texture._is_read_by_jax = True
    return values_at(sampler, coords, layers, lods)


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
