"""Arrays of any library as the arrays of texprobe/warp.h, for texprobe.ndimage."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _arrays as arrays
from . import _warp as warp
from ._errors import HOST, no_gradient
from ._library import library, native

if TYPE_CHECKING:
    from ._native import Memory

Shape = tuple[int, ...]
Layout = tuple[Shape, Shape, str]  # an array's shape, strides and dtype

PARTS = {"complex64": "float32", "complex128": "float64"}
BLENDED = warp.TYPES.keys() - {"float64", "bool"}  # the types that any filter can give


class View(NamedTuple):
    """Some of a Memory's elements, as real numbers. The offset and the strides count bytes."""

    memory: Any  # None where only the layout matters
    offset: int
    shape: Shape
    strides: Shape
    dtype: str

    def array(self, channel_stride: int = 0) -> warp.Array:
        """For a view of up to three axes."""
        number, size = warp.TYPES[self.dtype]
        x, y, z = (*self.strides[::-1], 0, 0, 0)[:3]
        return self.offset % 2**64, number, True, x // size, y // size, z // size, channel_stride // size, 0

    def sizes(self) -> Shape:
        return (*(self.shape[::-1] or (1,)), 0, 0)[:3]

    def flattened(self) -> View | None:
        """With the first axes joined until three are left. None if their strides do not allow that."""
        extra = max(len(self.shape) - 3, 0)
        for axis in range(extra):
            if self.strides[axis] != self.strides[axis + 1] * self.shape[axis + 1]:
                return None
        shape = (math.prod(self.shape[: extra + 1]), *self.shape[extra + 1 :]) if extra else self.shape
        return self._replace(shape=shape, strides=self.strides[extra:])


def read(name: str, array: Any) -> Memory:
    library()
    owner = arrays.library_of(array)
    if owner.needs_gradient(array):
        raise no_gradient(name)
    memory = owner.read(array)
    size = element_bytes(name, memory.dtype)
    if math.gcd(size, memory.address, *memory.strides) == size:
        return memory
    if memory.device == HOST:
        memory = owner.read(np.array(memory.array))  # a field of a packed record
        memory.is_readonly = True
    if any(stride % size for stride in memory.strides):
        raise ValueError(
            f"{name} has the strides {memory.strides}, which are not whole elements. Pass a copy."
        )
    return memory


def element_bytes(name: str, dtype: str) -> int:
    if PARTS.get(dtype, dtype) not in warp.TYPES:
        raise RuntimeError(
            f"{name} is {dtype}, a data type that is not supported. Use float32 or an integer type."
        )
    return warp.TYPES[PARTS.get(dtype, dtype)][1]


def parts_of(memory: Memory) -> list[View]:
    """The array, or its real and its imaginary part."""
    dtype = PARTS.get(memory.dtype, memory.dtype)
    offsets = (0, warp.TYPES[dtype][1]) if memory.dtype in PARTS else (0,)
    strides = memory.strides
    if memory.packed_axes == len(memory.shape):  # where an axis of size 1 may have any stride
        size = warp.TYPES[dtype][1] * len(offsets)
        strides = tuple(size * math.prod(memory.shape[axis + 1 :]) for axis in range(len(strides)))
    return [View(memory, offset, memory.shape, strides, dtype) for offset in offsets]


def allocate(like: Memory, shape: Shape, dtype: str) -> Memory:
    memory: Memory = like.library.allocate(shape, dtype, like.device, like)
    return memory


def span_of(view: View) -> tuple[int, int]:
    reaches = [stride * (size - 1) for size, stride in zip(view.shape, view.strides)]
    begin = view.memory.address + view.offset + sum(reach for reach in reaches if reach < 0)
    size = warp.TYPES[view.dtype][1] * (2 if view.memory.dtype in PARTS else 1)
    return begin, begin + sum(map(abs, reaches)) + size


def overlap(one: Memory, other: Memory) -> bool:
    (begin, end), (other_begin, other_end) = span_of(parts_of(one)[0]), span_of(parts_of(other)[0])
    return begin < other_end and other_begin < end


class Filter(NamedTuple):
    interpolation: int = warp.NEAREST
    edge: int = warp.CLAMP
    fill: float = 0.0
    margin: int = 0


def describe(
    image: View, points: View | np.ndarray[Any, Any], out: View, filter: Filter, on_cpu: bool
) -> bytes:
    """`points` has an axis for the image's axes and then those of `out`, or is a matrix with the offset as
    its last column. Both are in NumPy's order, which is x last."""
    coords, matrix = warp.NO_ARRAY, np.zeros((3, 4))
    if isinstance(points, View):
        step = points.strides[0]
        last_row = points.offset + step * (points.shape[0] - 1)
        coords = View(None, last_row, out.shape, points.strides[1:], points.dtype).array(-step)
    else:
        rows, columns = points.shape
        matrix[:rows, : columns - 1], matrix[:rows, 3] = points[::-1, -2::-1], points[::-1, -1]
    return warp.WARP.pack(
        *image.array(),
        *coords,
        *out.array(),
        *image.sizes(),
        *out.sizes(),
        *(1, 1, filter.margin, filter.fill, 0),  # channels, batch, margin, fill and stream
        *(filter.interpolation, filter.edge, warp.INDICES, warp.LIKE_SCIPY, on_cpu),
        *matrix.ravel().tolist(),
    )


def sample(image: View, points: View | np.ndarray[Any, Any], out: View, filter: Filter) -> None:
    used = (image, out, points) if isinstance(points, View) else (image, out)
    desc = describe(image, points, out, filter, image.memory.device == HOST)
    native.warp(desc, tuple(view.memory for view in used))


@functools.lru_cache(256)
def describe_whole(image: Layout, coords: Layout, filter: Filter, on_cpu: bool) -> bytes | None:
    """For a new result of the image's dtype. None unless one call on the arrays as they are gives that."""
    (shape, _, dtype), (points, _, coords_dtype) = image, coords
    if dtype not in BLENDED or "float" not in coords_dtype or len(points) > 4 or 0 in (*shape, *points):
        return None
    out = points[1:], arrays.packed_strides(points[1:], warp.TYPES[dtype][1]), dtype
    return describe(View(None, 0, *image), View(None, 0, *coords), View(None, 0, *out), filter, on_cpu)


def sample_whole(image: Memory, coords: Memory, filter: Filter) -> Memory | None:
    """The usual call, in a third of the time that views take."""
    layouts = (image.shape, image.strides, image.dtype), (coords.shape, coords.strides, coords.dtype)
    if not (desc := describe_whole(*layouts, filter, image.device == HOST)):
        return None
    out = allocate(image, coords.shape[1:], image.dtype)
    native.warp(desc, (image, out, coords))
    return out


def copy(source: View, target: View) -> None:
    """Converts as well. Nearest with the identity is a copy that needs nothing of the arrays' libraries."""
    rank = len(source.shape)
    if rank <= 3:
        sample(source, np.eye(rank or 1, (rank or 1) + 1), target, Filter())
        return
    for index in range(source.shape[0]):
        copy(
            *(
                View(
                    view.memory,
                    view.offset + index * view.strides[0],
                    view.shape[1:],
                    view.strides[1:],
                    view.dtype,
                )
                for view in (source, target)
            )
        )


def spline_filter(image: View, out: View, filter: Filter) -> None:
    desc = warp.SPLINE.pack(
        *image.array(),
        *out.array(),
        *image.sizes(),
        1,
        1,
        filter.margin,
        filter.fill,
        filter.edge,
        image.memory.device == HOST,
        0,
    )
    native.spline_filter(desc, (image.memory, out.memory))
