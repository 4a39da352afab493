"""Texture: a tp_texture that Python owns. libtexprobe checks the settings; this file maps arrays to them."""

from __future__ import annotations

import ctypes
import math
import operator
import weakref
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from . import _arrays as arrays
from ._library import (
    ADDRESSES,
    CHANNELS,
    DTYPES,
    FILTERS,
    SHAPES,
    Region,
    SampleDesc,
    TextureDesc,
    call,
    library,
)

# The axes of an array, before the optional one for channels.
AXES = {
    "1d": ("width",),
    "2d": ("height", "width"),
    "3d": ("depth", "height", "width"),
    "1d_layered": ("layers", "width"),
    "2d_layered": ("layers", "height", "width"),
    "cubemap": ("6", "height", "width"),
    "cubemap_layered": ("layers", "6", "height", "width"),
    "buffer": ("width",),
    "pitched_2d": ("height", "width"),
}
SPATIAL = ("width", "height", "depth")


def choose(name: str, value: object, choices: Sequence[object]) -> int:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}. Use one of {', '.join(map(repr, choices))}.")
    return choices.index(value)


def whole(name: str, value: int, limit: int = 2**31) -> int:
    """ctypes would wrap a number that is out of range."""
    if not 0 <= operator.index(value) < limit:
        raise ValueError(f"{name} is {value}. Use a number from 0 to {limit - 1}.")
    return operator.index(value)


def describe_texels(kind: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> TextureDesc:
    desc = TextureDesc(shape=choose("kind", kind, SHAPES))
    axes = AXES[kind]
    sizes = dict(zip(axes, shape))
    channels = shape[len(axes) :] or (1,)
    if len(sizes) < len(axes) or sizes.pop("6", 6) != 6 or len(channels) > 1 or channels[0] not in CHANNELS:
        advice = " Pad three channels to four." if channels == (3,) else ""
        raise ValueError(
            f"data has the shape {shape}, and a {kind!r} texture needs ({', '.join(axes)}), with an optional "
            f"last axis of 1, 2 or 4 channels.{advice}"
        )
    desc.format = len(CHANNELS) * choose("the dtype of data", dtype.name, DTYPES) + CHANNELS.index(
        channels[0]
    )
    for axis, size in sizes.items():
        setattr(desc, axis, size)
    return desc


class Texture:
    """A texture on the current device, with the texels of a NumPy, CuPy, numba or torch array.

    `kind` says what the array's axes are: (layers, height, width) for "2d_layered", and then one more if a
    texel has channels. A "buffer" or "pitched_2d" reads a device array in place; the others copy. The
    keywords are the fields of tp_texture_desc.
    """

    def __init__(
        self,
        data: Any,
        kind: str = "2d",
        *,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        normalized_coords: bool = False,
        normalized_values: bool = False,
        srgb: bool = False,
        seamless: bool = False,
        border_color: float | Sequence[float] = 0,
        writable: bool = False,
        gather: bool = False,
        levels: int = 0,
        build_mipmaps: bool = False,
        mipmap_filter: str = "point",
        max_anisotropy: int = 0,
        lod_bias: float = 0,
        min_lod: float = 0,
        max_lod: float = 0,
    ) -> None:
        in_place = kind in ("buffer", "pitched_2d")
        memory = arrays.memory_of(data) if in_place else arrays.packed("data", data)
        desc = describe_texels(kind, memory.shape, memory.dtype)
        if in_place and not (memory.on_device and memory.is_packed(first_axis=len(AXES[kind]) - 1)):
            raise ValueError(f"a {kind!r} texture reads data in place. Pass a device array with packed rows.")
        if kind == "pitched_2d":
            if memory.strides[0] <= 0:
                raise ValueError("the rows of data repeat or run backwards. Pass a copy.")
            desc.pitch_bytes = memory.strides[0]
        setattr(desc, "device_data" if in_place else "data", memory.address)
        desc.stream = memory.stream

        modes = [address] * 3 if isinstance(address, str) else address
        border = np.full(4, border_color) if np.ndim(border_color) == 0 else np.asarray(border_color)
        if len(modes) > 3 or len(border) > 4:
            raise ValueError(
                "address has at most 3 modes, for x, y and z, and border_color at most 4 channels."
            )
        desc.address = tuple(choose("address", mode, ADDRESSES) for mode in modes)
        desc.border_color = tuple(border.tolist())
        desc.filter = choose("filter", filter, FILTERS)
        desc.mipmap_filter = choose("mipmap_filter", mipmap_filter, FILTERS)
        desc.normalized_coords, desc.normalized_values = normalized_coords, normalized_values
        desc.srgb, desc.seamless, desc.writable, desc.gather = srgb, seamless, writable, gather
        desc.levels, desc.build_mipmaps = whole("levels", levels), build_mipmaps
        desc.max_anisotropy = whole("max_anisotropy", max_anisotropy)
        desc.lod_bias, desc.min_lod, desc.max_lod = lod_bias, min_lod, max_lod

        self._pointer = ctypes.c_void_p()
        call("tp_texture_create_sized", desc, ctypes.byref(self._pointer))
        self._destroy = weakref.finalize(self, library().tp_texture_destroy, self._pointer)
        self._destroy.atexit = False  # CUDA may have shut down by then
        self._viewed = memory.owner if in_place else None
        call("tp_texture_describe_sized", self._pointer, desc)
        self._desc = desc
        self._reads_floats = normalized_values or memory.dtype.kind == "f"
        self.kind = kind
        self.shape = memory.shape
        self.dtype = memory.dtype
        self.levels: int = desc.levels

    def _open(self) -> ctypes.c_void_p:
        if not self._destroy.alive:
            raise ValueError("the texture is closed.")
        return self._pointer

    def _wait_for_device(self) -> None:
        """The default stream does not wait for torch's and CuPy's. Destroying a view waits for them all."""
        view = ctypes.c_void_p()
        call("tp_texture_view_sized", self._open(), self._desc, ctypes.byref(view))
        library().tp_texture_destroy(view)

    def _copy(self, function: str, level: int, memory: arrays.Memory) -> None:
        if not memory.on_device:
            self._wait_for_device()
        call(function, self._open(), Region(level=level), memory.address, memory.stream)

    @property
    def handle(self) -> np.uint64:
        """The cudaTextureObject_t, to pass to a kernel. Valid while the texture lives."""
        return np.uint64(library().tp_texture_handle(self._open()))

    @property
    def surface(self) -> np.uint64:
        """The cudaSurfaceObject_t of a writable texture."""
        surface = library().tp_texture_surface(self._open())
        if not surface:
            raise ValueError("the texture has no surface. Create it with writable=True.")
        return np.uint64(surface)

    def level_shape(self, level: int) -> tuple[int, ...]:
        """The shape of the array that holds a mipmap level."""
        level = whole("level", level, self.levels)
        axes = zip(self.shape, (*AXES[self.kind], "channels"))
        return tuple(max(size >> level, 1) if axis in SPATIAL else size for size, axis in axes)

    def upload(self, data: Any, level: int = 0) -> None:
        """Replaces the texels of a level. A copy from the device is queued on the array's stream."""
        memory = arrays.expect("data", arrays.packed("data", data), self.level_shape(level), self.dtype)
        self._copy("tp_texture_upload_sized", level, memory)

    def download(self, level: int = 0, out: Any = None) -> Any:
        """The texels of a level, in `out` or in a new NumPy array."""
        shape = self.level_shape(level)
        out = np.empty(shape, self.dtype) if out is None else out
        self._copy("tp_texture_download_sized", level, arrays.writable(out, shape, self.dtype))
        return out

    def build_mipmaps(self) -> None:
        """Computes the other levels from level 0 again."""
        self._wait_for_device()
        call("tp_texture_build_mipmaps", self._open(), None)

    def sample(self, coords: Any, layer: Any = 0, lod: Any = 0.0, out: Any = None) -> Any:
        """The texture at each of `coords`, a device array. Its last axis is x, y and z, unless in 1D.

        A buffer takes int32 indices, and the others float32. `layer` and `lod` are each a number, or a device
        array with a value for each point. The work is queued on the stream of `coords`.
        """
        is_buffer = self.kind == "buffer"
        count = 3 if "cubemap" in self.kind else sum(axis in SPATIAL for axis in AXES[self.kind])
        where = arrays.packed("coords", coords)
        points = where.shape[:-1] if count > 1 else where.shape
        desc = SampleDesc(count=math.prod(points), stream=where.stream)
        desc.row_points = points[-1] if len(points) > 1 else 0
        wanted = np.dtype("int32" if is_buffer else "float32")
        given = {"coords": arrays.expect("coords", where, points + (count,) * (count > 1), wanted)}
        for name, value, dtype in (("layer", layer, "int32"), ("lod", lod, "float32")):
            if np.isscalar(value):
                setattr(desc, name, whole(name, layer) if name == "layer" else value)
            else:
                given[name] = arrays.expect(name, arrays.packed(name, value), points, np.dtype(dtype))

        shape = points + self.shape[len(AXES[self.kind]) :]
        result = np.dtype("float32" if self._reads_floats else f"{self.dtype.kind}4")
        if out is None and where.on_device:
            out = arrays.empty_like(where, shape, result)
        if out is not None:
            given["out"] = arrays.writable(out, shape, result)
        fields = {
            "coords": "indices" if is_buffer else "coords",
            "layer": "layers",
            "lod": "lods",
            "out": "out",
        }
        for name, memory in given.items():
            if not memory.on_device:
                raise ValueError(f"{name} is in host memory. Pass a CuPy, torch or numba device array.")
            setattr(desc, fields[name], memory.address)
        call("tp_sample_sized", self._open(), desc)
        return out

    def close(self) -> None:
        """Waits for the device, and frees the texture. Garbage collection does the same."""
        self._destroy()
        self._viewed = None

    def __enter__(self) -> Texture:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Texture cannot be copied or pickled. Create another from download().")

    def __repr__(self) -> str:
        return f"<Texture {self.kind} {self.dtype} {self.shape}>"
