"""The side of _jax that runs with the compiled function. XLA calls back with its buffers and its stream, and
the ordinary compiled call queues the kernel there, so the host never waits."""

from __future__ import annotations

from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from . import _arrays as arrays
from . import _warp as warp
from ._errors import HOST, traced, wrong_device
from ._layout import Fetch, Layout
from ._library import TextureDesc, call, native

if TYPE_CHECKING:
    from . import _native


class GpuBuffer(NamedTuple):
    interface: dict[str, Any]
    device: int
    stream: int


class GpuBuffers(arrays.Library):
    """XLA computes on one stream of each GPU, which it never destroys."""

    has_current_stream = True

    def __init__(self) -> None:
        self.streams: dict[int, int] = {}

    def read(self, array: GpuBuffer) -> _native.Memory:
        self.streams[array.device] = array.stream
        return self.from_interface(array, array.interface, array.device, array.stream)

    def current_stream(self, device: int) -> int:
        return self.streams.get(device, 0)


arrays.LIBRARIES[GpuBuffer] = GpuBuffers()


def as_array(context: Any, buffer: Any) -> Any:
    kind, device = buffer.__dlpack_device__()
    if kind in arrays.DLPACK_GPUS:
        return GpuBuffer(buffer.__cuda_array_interface__, device, context.stream)
    return np.asarray(buffer)


def none_of(like: Any, device: int) -> Any:
    """An array with one more axis, of length 0. It has an address, since NULL would mean no array at all."""
    empty = np.empty((0, *like.shape), like.dtype)
    return empty if device == HOST else SimpleNamespace(__cuda_array_interface__=empty.__array_interface__)


@dataclass(frozen=True)
class Recipe:
    """Stands for the compiled module's texture while its data is traced. Each callback makes the real one."""

    desc: bytes
    fetch: Fetch
    device: int
    levels: int

    @classmethod
    def checked(cls, desc: TextureDesc, layout: Layout, fetch: Fetch) -> Recipe:
        call("tp_texture_check_sized", desc)
        levels = desc.levels or (max(layout.spatial_shape()).bit_length() if desc.build_mipmaps else 1)
        return cls(bytes(desc), fetch, HOST if desc.on_cpu else desc.device, levels)

    def texture_of(self, data: Any) -> _native.Texture:
        desc, memory = TextureDesc.from_buffer_copy(self.desc), arrays.packed("data", data)
        if (memory.device == HOST) != desc.on_cpu:
            raise wrong_device("data", memory.device, self.device)
        if not desc.on_cpu and not desc.has_device:
            desc.has_device, desc.device = True, memory.device
        desc.data = memory.address
        return native.Texture(bytes(desc), memory, memory.library.has_current_stream, self.fetch)

    def close(self) -> None:
        """There is nothing to free."""

    def refuse(self, *_: Any) -> NoReturn:
        raise traced()

    sample = resample = upload = download = build_mipmaps = handles = refuse


@dataclass(frozen=True)
class Sampler:
    """The callback, with all of a call but its arrays. Equal ones share what JAX has compiled, and that keeps
    the texture alive."""

    texture: Any  # the compiled module's, or a Recipe
    fetch: Fetch
    interpolation: int
    has_gradient: bool
    layer: int
    lod: float

    def __call__(self, context: Any, *buffers: Any) -> None:
        self.write(*[None if buffer is None else as_array(context, buffer) for buffer in buffers])

    def write(
        self,
        out: Any,
        data: Any,
        coords: Any,
        layers: Any,
        lods: Any,
        incoming: Any = None,
        zeros: Any = None,
    ) -> None:
        """The values. With `incoming` the gradient by coords, or by texel if `out` starts as `zeros`."""
        texture = self.texture if data is None else self.texture.texture_of(data)
        layer, lod = self.layer if layers is None else layers, self.lod if lods is None else lods
        if incoming is None:
            texture.sample(coords, layer, lod, out, self.interpolation)
            return
        wanted = (arrays.packed("out", out).address, *warp.NO_ARRAY[1:])
        by_texel, by_coords = (warp.NO_ARRAY, wanted) if zeros is None else (wanted, warp.NO_ARRAY)
        gradients = warp.GRADIENTS.pack(*by_texel, *by_coords, 0, 0)
        texture.sample_backward(coords, layer, lod, incoming, self.interpolation or warp.LINEAR, gradients)

    def check_rules(self, *like: Any) -> None:
        """Samples no points, so that a mistake is a ValueError while tracing, and no failure of XLA later."""
        self.write(*[None if array is None else none_of(array, self.texture.device) for array in like])
