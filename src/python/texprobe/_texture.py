"""Texture: a tp_texture that Python owns.

This file turns keywords into a description, and libtexprobe checks it. Each later call goes straight to the
compiled module, unless torch.compile is tracing it, when it becomes one of _operators, or JAX is (_jax).
"""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from . import _arrays as arrays
from ._errors import HOST, TracedError, no_gradient
from ._layout import IN_PLACE, Fetch, Layout, Shape, choose, layout_of, whole
from ._library import ADDRESSES, FILTERS, SHAPES, TextureDesc, call, library, native
from ._placement import place, read_data
from ._tracing import is_traced, new_key, untraced
from ._transform import transform
from ._warp import INTERPOLATIONS

if TYPE_CHECKING:
    from . import _native

UNFILTERED = ("buffer", "cubemap", "cubemap_layered")  # which take no interpolation


def operators() -> Any:
    from . import _operators

    return _operators


def autograd() -> Any:
    from . import _autograd

    return _autograd


def for_jax() -> Any:
    from . import _jax

    return _jax


def interpolation_number(name: str | None) -> int:
    """A tp_interpolation."""
    return 0 if name is None else 1 + choose("interpolation", name, INTERPOLATIONS)


@functools.lru_cache
def plan(
    kind: str,
    shape: Shape,
    dtype: str,
    source: arrays.Library,
    format: str | None,
    size: Shape | None,
    normalized_values: bool,
) -> tuple[Layout, Fetch, bytes]:
    """What follows from the array's shape, which a loop that makes a texture for each frame repeats."""
    layout = layout_of(kind, shape, dtype, source.conversion("data", "float32"), format, size)
    return layout, layout.fetch(normalized_values), bytes(layout.desc())


def set_addressing(desc: TextureDesc, address: str | Sequence[str], color: float | Sequence[float]) -> None:
    if isinstance(address, str):
        modes: tuple[int, ...] = (choose("address", address, ADDRESSES),) * 3
    else:
        modes = tuple([choose("address", mode, ADDRESSES) for mode in address])
    channels = color if isinstance(color, (int, float)) else np.asarray(color).tolist()
    border = tuple(channels) if isinstance(channels, list) else (channels,) * 4
    if len(modes) > 3 or len(border) > 4:
        raise ValueError("address has at most 3 modes, for x, y and z, and border_color at most 4 channels.")
    desc.address, desc.border_color = modes, border


def warn_of_unread_border(desc: TextureDesc, axes: int) -> None:
    if any(desc.border_color[:]) and ADDRESSES.index("border") not in desc.address[:axes]:
        level = 1  # of the first caller outside this package, and outside what `untraced` puts around it
        while (
            sys._getframe(level - 1).f_globals.get("__name__", "").startswith(("texprobe.", "torch._dynamo"))
        ):
            level += 1
        warnings.warn('border_color is set, and no axis reads it. Pass address="border".', stacklevel=level)


class Texture:
    """A texture with the texels of an array of NumPy, torch, CuPy, JAX, numba, or any other library that has
    DLPack or the CUDA Array Interface.

    `kind` says what the array's axes are: (layers, height, width) for "2d_layered", and then one more if a
    texel has channels. A "buffer" or "pitched_2d" reads the array in place; the others copy. `device` is
    "cpu" or a GPU's number, by default that of `data` or else the current one. `format` names one that a
    dtype cannot, such as "unorm8x4" or "bc1", and `size` is the (height, width) of a compressed texture whose
    last blocks are not full. The other keywords are the fields of tp_texture_desc.
    """

    @untraced
    def __init__(
        self,
        data: Any,
        kind: str = "2d",
        *,
        device: Any = None,
        format: str | None = None,
        size: Sequence[int] | None = None,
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
        library()
        choose("kind", kind, SHAPES)
        self._traced_data = data if arrays.library_of(data).is_traced(data) else None
        memory = read_data(kind, data) if self._traced_data is None else for_jax().outline(kind, data)
        sizes = None if size is None else tuple([whole("size", texels) for texels in size])
        self._layout, self._fetch, blank = plan(
            kind, memory.shape, memory.dtype, memory.library, format, sizes, bool(normalized_values)
        )
        desc = TextureDesc.from_buffer_copy(blank)
        place(desc, self._layout, memory, device)
        set_addressing(desc, address, border_color)
        desc.filter = choose("filter", filter, FILTERS)
        desc.mipmap_filter = choose("mipmap_filter", mipmap_filter, FILTERS)
        desc.normalized_coords, desc.normalized_values = normalized_coords, normalized_values
        desc.srgb, desc.seamless, desc.writable, desc.gather = srgb, seamless, writable, gather
        desc.levels, desc.build_mipmaps = whole("levels", levels), build_mipmaps
        desc.max_anisotropy = whole("max_anisotropy", max_anisotropy)
        desc.lod_bias, desc.min_lod, desc.max_lod = lod_bias, min_lod, max_lod

        created = self._create(desc, memory)
        warn_of_unread_border(desc, self._fetch.axes)
        self._native: _native.Texture | None = created
        self._desc = desc
        self._key = new_key(self)
        self._is_linear = filter == "linear" and created.levels == 1 and kind not in UNFILTERED
        self._texels: Any = None  # what stands for them in autograd, if they need a gradient
        self._in_place: Any = data if kind in IN_PLACE else None
        self._follow(data)
        self._is_readonly: bool = desc.read_only
        self._is_normalized = normalized_coords
        self._is_read_by_jax = False  # in a traced function, which may run at any time
        self._is_from_torch = isinstance(memory.library, arrays.Torch)
        self._torch_device = "cpu" if created.device == HOST else f"cuda:{created.device}"
        self.kind = kind
        self.shape = memory.shape
        self.dtype = np.dtype(memory.dtype)
        self.format = self._layout.format.name
        self.device: int | str = "cpu" if created.device == HOST else created.device
        self.levels = created.levels

    def _create(self, desc: TextureDesc, memory: _native.Memory) -> _native.Texture:
        if self._traced_data is not None:
            from ._xla import Recipe

            return cast("_native.Texture", Recipe.checked(desc, self._layout, self._fetch))
        try:
            return native.Texture(bytes(desc), memory, memory.library.has_current_stream, self._fetch)
        except MemoryError as error:
            gpu = desc.device if desc.has_device else None
            raise MemoryError(f"{error}{'' if desc.on_cpu else arrays.cache_advice(gpu)}") from None

    def _open(self) -> _native.Texture:
        if self._native is None:
            raise ValueError("the texture is closed.")
        return self._native

    def _follow(self, data: Any) -> None:
        """Makes `data` the tensor that gets the gradient by texel, if it needs one."""
        self._texels = autograd().stand_in(data) if arrays.library_of(data).needs_gradient(data) else None

    def _moved_to(self, data: Any) -> _native.Texture:
        """A texture like this one, which reads another array of the same layout in place."""
        memory, desc = read_data(self.kind, data), TextureDesc.from_buffer_copy(self._desc)
        desc.device_data = memory.address
        return self._create(desc, memory)

    def _before_change(self) -> None:
        if self._is_read_by_jax:
            for_jax().finish_reads(self.device)

    def _texels_need_gradient(self) -> bool:
        return self._texels is not None and sys.modules["torch"].is_grad_enabled()

    @property
    @untraced
    def handle(self) -> np.uint64:
        """The cudaTextureObject_t, to pass to a kernel on any stream. Valid while the texture lives."""
        return np.uint64(self._open().handles()[0])

    @property
    @untraced
    def surface(self) -> np.uint64:
        """The cudaSurfaceObject_t of a writable texture."""
        surface = self._open().handles()[1]
        if not surface:
            raise ValueError("the texture has no surface. Create it with writable=True.")
        return np.uint64(surface)

    def level_shape(self, level: int) -> tuple[int, ...]:
        """The shape of the array that holds a mipmap level."""
        return self._layout.level_shape(whole("level", level, self.levels))

    def upload(self, data: Any, level: int = 0) -> None:
        """Replaces the texels of a level. A copy from the device is queued on the array's stream."""
        if self._is_readonly:
            raise ValueError("the texture reads a read-only array in place. Create it from a writable copy.")
        if is_traced():
            operators().upload(self, data, level)
            return
        if level != 0 and arrays.library_of(data).needs_gradient(data):
            raise no_gradient("data")
        self._before_change()
        self._open().upload(data, level, self.level_shape(level), self._layout.format.dtype)
        # An array that is read in place stays what the texels are, whatever is copied into it.
        if level == 0 and (self._in_place is None or arrays.library_of(data).needs_gradient(data)):
            self._follow(data)

    @untraced
    def download(self, level: int = 0, out: Any = None) -> Any:
        """The texels of a level, in `out` or in a new NumPy array."""
        shape = self.level_shape(level)
        out = np.empty(shape, self.dtype) if out is None else out
        return self._open().download(out, level, shape, self._layout.format.dtype)

    @untraced
    def build_mipmaps(self) -> None:
        """Computes the other levels from level 0 again."""
        self._before_change()
        self._open().build_mipmaps()

    def sample(
        self,
        coords: Any,
        layer: Any = 0,
        lod: Any = 0.0,
        out: Any = None,
        *,
        interpolation: str | None = None,
    ) -> Any:
        """The texture at each of `coords`, an array on its device whose last axis is x, y and z, unless in
        1D.

        A buffer takes int32 indices, and the others float32. `layer` and `lod` are each a number, or an array
        with a value for each point. The result is from the library of `coords`, and is queued on its stream.

        `interpolation` is "linear", "bspline", "catmull_rom", "bicubic" or "nearest", with float32 weights,
        in place of the texture's own filter. With it, or with a linear filter, torch gets the gradients by
        `coords` and by the tensor that the texels came from.
        """
        number = 0 if interpolation is None else interpolation_number(interpolation)
        if self._texels is not None or getattr(coords, "requires_grad", False):
            return autograd().sample(self, coords, layer, lod, out, number)
        return self._sample(coords, layer, lod, out, number)

    def _sample(self, coords: Any, layer: Any, lod: Any, out: Any, interpolation: int) -> Any:
        if is_traced():
            return operators().sample(self, coords, layer, lod, out, interpolation)
        try:
            return self._open().sample(coords, layer, lod, out, interpolation)
        except TracedError:
            pass
        return for_jax().sample(self, coords, layer, lod, out, interpolation)

    def resample(
        self,
        matrix: Any = None,
        offset: Any = 0.0,
        shape: Sequence[int] | None = None,
        *,
        layer: int = 0,
        lod: float = 0.0,
        out: Any = None,
        interpolation: str | None = None,
    ) -> Any:
        """A 2D or 3D texture on another grid: result[z, y, x] is read at matrix @ ((x, y, z) + 0.5) + offset.

        Positions count texels of level 0, with x first. `shape` is the result's without channels, by default
        that of `out` or else the texture's. The result is from the library that the texture was made from.
        """
        if self._texels_need_gradient():
            raise no_gradient("data")
        grid, number = self._grid(shape, out), interpolation_number(interpolation)
        if is_traced():
            return operators().resample(self, matrix, offset, grid, layer, lod, out, number)
        try:
            return self._open().resample(*transform(matrix, offset, len(grid)), grid, layer, lod, out, number)
        except TracedError:
            pass
        return for_jax().resample(self, matrix, offset, grid, layer, lod, out, number)

    def _grid(self, shape: Sequence[int] | None, out: Any) -> tuple[int, ...]:
        own = self._layout.spatial_shape()
        if len(own) < 2 or "cubemap" in self.kind:
            raise ValueError(f"a {self.kind!r} texture cannot be resampled, only a 2D or 3D one. Use sample.")
        if shape is None:
            given = tuple(getattr(out, "shape", ()))[: len(own)]
            return given if len(given) == len(own) else own
        if len(shape) != len(own):
            raise ValueError(f"shape is {tuple(shape)}. Pass {len(own)} sizes, without the channels.")
        return tuple([whole("shape", size) for size in shape])

    @untraced
    def close(self) -> None:
        """Waits for the device, and frees the texture. Garbage collection frees it too, without the wait."""
        if self._native is not None:
            self._native.close()
        self._native = None

    def __enter__(self) -> Texture:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Texture cannot be copied or pickled. Create another from download().")

    def __repr__(self) -> str:
        return f"<Texture {self.kind} {self.dtype} {self.shape}>"


def empty_cache() -> None:
    """Waits for the current GPU, and frees the memory that is kept there from collected textures."""
    call("tp_trim")
