"""What an array's axes mean to a texture: its sizes, format and levels, and what a fetch takes and gives."""

from __future__ import annotations

import operator
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ._errors import out_of_range
from ._formats import Format, formats, plain_formats
from ._library import SHAPES, TextureDesc
from ._warp import NEAREST

Shape = tuple[int, ...]

# The axes of an array, before the one for channels or for the bytes of a block.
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
SPATIAL = ("depth", "height", "width")
IN_PLACE = ("buffer", "pitched_2d")


def choose(name: str, value: object, choices: Collection[object], advice: str = "") -> int:
    try:
        return operator.indexOf(choices, value)
    except ValueError:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} is {value!r}. Use one of {listed}.{advice}") from None


def whole(name: str, value: int, limit: int = 2**31) -> int:
    """ctypes would wrap a number that is out of range."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} has {value!r}, which is no whole number. Pass an int.")
    if not 0 <= operator.index(value) < limit:
        raise out_of_range(name, value, limit)
    return operator.index(value)


class Fetch(NamedTuple):
    axes: int  # coordinates in a point
    point_dtype: str
    result_dtype: str
    channel_shape: Shape  # the last axis of a result, if it has one

    def points_shape(self, coords_shape: Sequence[int]) -> Shape:
        return tuple(coords_shape[:-1] if self.axes > 1 else coords_shape)

    def dtype_under(self, interpolation: int) -> str:
        """Blended integers are floats."""
        return "float32" if interpolation > NEAREST else self.result_dtype


class Layout(NamedTuple):
    kind: str
    format: Format
    sizes: dict[str, int]  # in texels, for each of the kind's axes
    texel_shape: Shape  # what follows those axes in the array

    def desc(self) -> TextureDesc:
        sizes = {axis: size for axis, size in self.sizes.items() if axis != "6"}
        return TextureDesc(shape=SHAPES.index(self.kind), format=self.format.value, **sizes)

    def level_shape(self, level: int) -> Shape:
        block = dict(zip(("height", "width"), self.format.block))
        texels = {
            axis: max(size >> level, 1) if axis in SPATIAL else size for axis, size in self.sizes.items()
        }
        return tuple([-(-size // block.get(axis, 1)) for axis, size in texels.items()]) + self.texel_shape

    def spatial_shape(self) -> Shape:
        return tuple([size for axis, size in self.sizes.items() if axis in SPATIAL])

    def fetch(self, normalized_values: bool) -> Fetch:
        format = self.format
        integers = {} if normalized_values else {"unsigned": "uint32", "signed": "int32"}
        decoded_shape = (format.channels,) * (format.channels > 1)
        return Fetch(
            3 if "cubemap" in self.kind else len(self.spatial_shape()),
            "int32" if self.kind == "buffer" else "float32",
            integers.get(format.kind, "float32"),
            self.texel_shape if format.has_channel_axis else decoded_shape,
        )


def wrong_shape(kind: str, shape: Shape, last_axis: str) -> ValueError:
    return ValueError(
        f"data has the shape {shape}, and a {kind!r} texture needs ({', '.join(AXES[kind])}), with "
        f"{last_axis}"
    )


def format_of_array(kind: str, shape: Shape, dtype: str, conversion: str) -> Format:
    choose("the dtype of data", dtype, plain_formats(), f" Convert it with {conversion}.")
    channels, *more = shape[len(AXES[kind]) :] or (1,)
    if more or channels not in plain_formats()[dtype]:
        advice = " Pad three channels to four." if channels == 3 and not more else ""
        raise wrong_shape(kind, shape, f"an optional last axis of 1, 2 or 4 channels.{advice}")
    return plain_formats()[dtype][channels]


def named_format(kind: str, shape: Shape, dtype: str, name: str) -> Format:
    choose("format", name, formats())
    format = formats()[name]
    if dtype != format.dtype:
        raise ValueError(f"data is {dtype}, and the format {name!r} is held in {format.dtype}. Pass that.")
    if (shape[len(AXES[kind]) :] or (1,)) != (format.elements,):
        unit = "channels" if format.has_channel_axis else "bytes for each block"
        last_axis = f"a last axis of {format.elements} {unit}" if format.elements > 1 else "no more axes"
        raise wrong_shape(kind, shape, f"{last_axis} in the format {name!r}.")
    return format


def layout_of(
    kind: str, shape: Shape, dtype: str, conversion: str, format_name: str | None, size: Sequence[int] | None
) -> Layout:
    """`conversion` is the code that would turn the array into float32."""
    axes = AXES[kind]
    sizes = dict(zip(axes, shape))
    if len(sizes) < len(axes) or sizes.get("6", 6) != 6:
        raise wrong_shape(kind, shape, "an optional last axis of 1, 2 or 4 channels.")
    if format_name is None:
        format = format_of_array(kind, shape, dtype, conversion)
    else:
        format = named_format(kind, shape, dtype, format_name)
    planar = [axis for axis in ("height", "width") if axis in sizes]
    for axis, block in zip(reversed(planar), reversed(format.block)):
        sizes[axis] *= block
    if size is not None:
        sizes.update(zip(planar, size))
    layout = Layout(kind, format, sizes, shape[len(axes) :])
    if size is not None and (len(size) != len(planar) or layout.level_shape(0) != shape):
        raise ValueError(
            f"size is {tuple(size)}, and data has the shape {shape}. Pass the ({', '.join(planar)}) in "
            "texels that ends inside its last blocks."
        )
    return layout
