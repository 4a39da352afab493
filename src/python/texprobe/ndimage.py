"""map_coordinates, affine_transform and spline_filter, drop-ins for scipy.ndimage's.

Arrays on a GPU are sampled there, and those of NumPy on the CPU, by the same code. The result is from the
input's library. Texels are blended in float32, so a float64 result is refused unless the order is 0;
coordinates and matrices keep float64's precision. Mistakes raise the exceptions that SciPy raises.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays as arrays
from . import _views as views
from . import _warp as warp
from ._errors import HOST, no_gradient, not_writable
from ._views import PARTS, Filter, Shape, View

if TYPE_CHECKING:
    from ._native import Memory

__all__ = ["affine_transform", "map_coordinates", "spline_filter"]

ORDERS = {0: warp.NEAREST, 1: warp.LINEAR, 3: warp.BSPLINE}
MODES = {
    "constant": warp.CUT,
    "grid-constant": warp.BORDER,
    "nearest": warp.CLAMP,
    "reflect": warp.MIRROR,
    "grid-mirror": warp.MIRROR,
    "mirror": warp.MIRROR_CENTERS,
    "wrap": warp.WRAP_CENTERS,
    "grid-wrap": warp.WRAP,
}
MARGIN = 12  # by which SciPy extends an image that has no exact spline
ROW_FLOATS = 8  # a texture can be laid over rows that are a multiple of this long


def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Any:
    """`input` at the indices `coordinates`, whose first axis runs over the input's axes."""
    filter = filter_of(order, mode)
    image, coords = read_image(input), views.read("coordinates", coordinates)
    if coords.dtype in PARTS:
        raise TypeError("coordinates are complex, a type that is not supported. Pass real ones.")
    if not image.shape or len(coords.shape) < 2:
        raise RuntimeError("input and output rank must be > 0: coordinates need an axis for the points.")
    if coords.shape[0] != len(image.shape):
        raise RuntimeError(
            f"invalid shape for coordinate array: {coords.shape}. Its first axis must be "
            f"{len(image.shape)} long."
        )
    check_device("coordinates", coords, image)
    if output is None and not (prefilter and order == 3):
        whole = views.sample_whole(
            image, coords, Filter(filter.interpolation, filter.edge, complex(cval).real)
        )
        if whole:
            return whole.array
    result = Result(output, image, coords.shape[1:], coords)
    return interpolate(image, points_of(coords), result, filter, cval, prefilter)


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Any:
    """result[index] is `input` at matrix @ index + offset. `matrix` may also be its diagonal, or
    homogeneous."""
    filter, image = filter_of(order, mode), read_image(input)
    if output_shape is None:
        output_shape = output.shape if is_array(output) else image.shape
    shape = tuple(int(size) for size in output_shape)
    if not image.shape or not shape:
        raise RuntimeError("input and output rank must be > 0.")
    if len(shape) > 3:
        raise NotImplementedError(
            f"output_shape is {shape}, and at most 3 axes are supported. Loop over the others."
        )
    result = Result(output, image, shape)
    rows = affine_rows(numbers("matrix", matrix), numbers("offset", offset), len(image.shape), len(shape))
    return interpolate(image, rows, result, filter, cval, prefilter)


def spline_filter(input: Any, order: int = 3, output: Any = np.float32, mode: str = "mirror") -> Any:
    """The cubic B-spline's coefficients, for prefilter=False. They are float32, where SciPy's default is
    float64."""
    if order < 2:
        raise RuntimeError(f"spline order not supported: {order} needs no filter. Use 3.")
    filter, image = filter_of(order, mode), read_image(input)
    result = Result(
        "complex64" if output is np.float32 and image.dtype in PARTS else output, image, image.shape
    )
    if PARTS.get(result.dtype, result.dtype) != "float32":
        raise NotImplementedError(
            f"output is {result.dtype}, and only float32 coefficients are supported. Pass output=np.float32."
        )
    for part, out in result.parts():
        views.spline_filter(part, out, filter)
    return result.finish()


def filter_of(order: int, mode: str) -> Filter:
    if not 0 <= order <= 5:
        raise RuntimeError(f"spline order not supported: {order}. Use 0, 1 or 3.")
    if order not in ORDERS:
        raise NotImplementedError(f"spline order {order} is not supported. Use 0, 1 or 3.")
    if mode not in MODES:
        raise RuntimeError(f"boundary mode not supported: {mode!r}. Use one of {', '.join(MODES)}.")
    return Filter(ORDERS[order], MODES[mode])


def read_image(input: Any) -> Memory:
    image = views.read("input", input)
    if len(image.shape) > 3:
        raise NotImplementedError(
            f"input has the shape {image.shape}, and at most 3 axes are supported. Loop over the others."
        )
    if image.device == arrays.ANY_GPU and 0 not in image.shape:
        raise ValueError(
            "input is in managed or mapped memory, which names no GPU to work on. Copy it to one."
        )
    return image


def check_device(name: str, memory: Memory, image: Memory) -> None:
    def place(device: int) -> str:
        return "in host memory" if device == HOST else f"on GPU {device}"

    if memory.device != image.device and (image.device == HOST or memory.device != arrays.ANY_GPU):
        raise ValueError(
            f"{name} is {place(memory.device)}, and input is {place(image.device)}. Move both to one place."
        )


def is_array(output: Any) -> bool:
    return hasattr(output, "shape") and not isinstance(output, (type, np.dtype))


def dtype_name(dtype: Any) -> str:
    return (
        str(dtype).removeprefix("torch.") if type(dtype).__module__ == "torch" else str(np.dtype(dtype).name)
    )


class Result:
    """Where the result goes. If it cannot be written straight to the caller's `output`, it goes there
    afterwards."""

    def __init__(self, output: Any, image: Memory, shape: Shape, *other_inputs: Memory) -> None:
        self.image, self.output = image, output
        self.callers = self.read_callers(shape) if is_array(output) else None
        self.dtype: str = self.callers.dtype if self.callers else self.new_dtype()
        views.element_bytes("output", self.dtype)
        if (image.dtype in PARTS) != (self.dtype in PARTS):
            needed = "complex" if image.dtype in PARTS else "real"
            raise RuntimeError(f"output must have {needed} dtype, as the input has, and is {self.dtype}.")
        if self.callers and self.can_write(self.callers, (image, *other_inputs)):
            self.memory = self.callers
        else:
            self.memory = views.allocate(image, shape, self.dtype)

    def new_dtype(self) -> str:
        dtype = self.image.dtype if self.output is None else dtype_name(self.output)
        if self.image.dtype not in PARTS or dtype in PARTS or isinstance(self.output, str):
            return dtype
        warnings.warn("promoting specified output dtype to complex", stacklevel=4)
        return str(np.promote_types(dtype, np.complex64))

    def read_callers(self, shape: Shape) -> Memory:
        memory = views.read("output", self.output)
        if memory.shape != shape:
            raise RuntimeError(f"output shape not correct: it is {memory.shape}, and must be {shape}.")
        check_device("output", memory, self.image)
        if memory.is_readonly and not (isinstance(self.output, np.ndarray) and self.output.flags.writeable):
            raise not_writable(self.output)
        return memory

    @staticmethod
    def can_write(memory: Memory, inputs: tuple[Memory, ...]) -> bool:
        is_flat = views.parts_of(memory)[0].flattened() is not None
        return (
            is_flat and not memory.is_readonly and not any(views.overlap(memory, other) for other in inputs)
        )

    def parts(self) -> list[tuple[View, View]]:
        """Each part of the image with its part of the result, or none if the result is empty."""
        if 0 in self.memory.shape:
            return []
        if 0 in self.image.shape:
            raise ValueError(f"input has the shape {self.image.shape}, with nothing to sample.")
        return [
            (part, out.flattened() or out)
            for part, out in zip(views.parts_of(self.image), views.parts_of(self.memory))
        ]

    def finish(self) -> Any:
        if not self.callers:
            return self.memory.array
        if self.callers.is_readonly:  # only the copy that was read is: it has another byte order or alignment
            self.output[...] = np.asarray(self.memory.array)
        elif self.memory is not self.callers and 0 not in self.memory.shape:
            for source, target in zip(views.parts_of(self.memory), views.parts_of(self.callers)):
                views.copy(source, target)
        self.callers.library.changed(self.output)
        return self.output


def points_of(coords: Memory) -> View:
    """Floating coordinates, with at most three axes for the points."""
    (given,) = views.parts_of(coords)
    first_row = given._replace(shape=given.shape[1:], strides=given.strides[1:]).flattened()
    if first_row and "float" in coords.dtype:
        return given._replace(
            shape=(given.shape[0], *first_row.shape), strides=(given.strides[0], *first_row.strides)
        )
    if 0 in coords.shape:
        return given
    converted = views.allocate(coords, coords.shape, coords.dtype if "float" in coords.dtype else "float64")
    views.copy(given, views.parts_of(converted)[0])
    return points_of(converted)


def numbers(name: str, value: Any) -> np.ndarray[Any, Any]:
    if arrays.library_of(value).needs_gradient(value):
        raise no_gradient(name)
    return np.array(value.tolist() if hasattr(value, "tolist") else value, np.float64)


def affine_rows(
    matrix: np.ndarray[Any, Any], offset: np.ndarray[Any, Any], rank: int, out_rank: int
) -> np.ndarray[Any, Any]:
    """The full matrix, with the offset as its last column."""
    if matrix.ndim not in (1, 2) or not len(matrix):
        raise RuntimeError(f"no proper affine matrix provided: its shape is {matrix.shape}.")
    if matrix.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if len(matrix) > rank and matrix[rank].tolist() != [0] * rank + [1]:
            raise ValueError(
                f"the bottom row of a homogeneous matrix must be {[0] * rank + [1]}, "
                f"and is {matrix[rank].tolist()}."
            )
        matrix, offset = matrix[:rank, :rank], matrix[:rank, rank]
    matrix = np.diag(matrix) if matrix.ndim == 1 else matrix
    if matrix.shape != (rank, out_rank):
        wrong = "rows" if len(matrix) != rank else "columns"
        raise RuntimeError(
            f"affine matrix has wrong number of {wrong}: its shape must be {(rank, out_rank)}."
        )
    if offset.shape not in ((), (rank,)):
        raise RuntimeError(
            f"offset has the shape {offset.shape}. Pass a number, or one for each of {rank} axes."
        )
    return np.column_stack([matrix, np.broadcast_to(offset, rank)])


def coefficients_of(image: View, filter: Filter) -> View:
    shape = tuple(size + 2 * filter.margin for size in image.shape)
    padded = (*shape[:-1], -(-shape[-1] // ROW_FLOATS) * ROW_FLOATS)
    (out,) = views.parts_of(views.allocate(image.memory, padded, "float32"))
    out = out._replace(shape=shape)
    views.spline_filter(image, out, filter)
    return out


def interpolate(
    image: Memory,
    points: View | np.ndarray[Any, Any],
    result: Result,
    filter: Filter,
    cval: complex,
    prefilter: bool,
) -> Any:
    is_blended = filter.interpolation != warp.NEAREST
    if is_blended and PARTS.get(result.dtype, result.dtype) == "float64":
        narrow = "complex64" if result.dtype in PARTS else "float32"
        raise NotImplementedError(
            f"the result would be {result.dtype}, and float64 precision is not supported. Pass "
            f"output=np.{narrow}, or an input of {narrow}."
        )
    if result.dtype == "bool" and (is_blended or image.dtype != "bool" or cval not in (0, 1)):
        raise NotImplementedError(
            "a bool result is only supported from bools, with order=0. Pass output=np.float32."
        )
    prefilter = prefilter and filter.interpolation == warp.BSPLINE
    margin = MARGIN if prefilter and filter.edge in (warp.CLAMP, warp.BORDER) else 0
    for (part, out), fill in zip(result.parts(), (complex(cval).real, complex(cval).imag)):
        filter = filter._replace(fill=fill, margin=margin)
        views.sample(coefficients_of(part, filter) if prefilter else part, points, out, filter)
    return result.finish()
