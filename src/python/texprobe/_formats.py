"""The formats of texels, as libtexprobe lists them, and the array that holds each."""

from __future__ import annotations

import functools
from typing import NamedTuple

from ._library import KINDS, FormatInfo, call, library

ELEMENTS = {"float": "float", "unsigned": "uint", "signed": "int", "unorm": "uint", "snorm": "int"}


class Format(NamedTuple):
    name: str  # "unorm8x4"
    value: int  # of tp_format
    kind: str
    channels: int  # that a fetch returns
    block: tuple[int, int]  # its height and width in texels
    dtype: str  # of the array
    elements: int  # of that dtype in a block
    has_channel_axis: bool  # the array's elements are the channels

    @property
    def is_normalized(self) -> bool:
        return self.kind in ("unorm", "snorm")


def read_format(value: int) -> Format:
    info = FormatInfo()
    call("tp_format_describe_sized", value, info)
    kind, block = KINDS[info.kind], (info.block_height, info.block_width)
    if info.channel_bits:
        dtype, elements = f"{ELEMENTS[kind]}{info.channel_bits}", info.channels
    elif block == (1, 1):  # channels that are packed into one integer
        dtype, elements = f"uint{8 * info.block_bytes}", 1
    else:
        dtype, elements = "uint8", info.block_bytes
    name = info.name.decode().removeprefix("TP_FORMAT_").lower()
    return Format(name, value, kind, info.channels, block, dtype, elements, bool(info.channel_bits))


@functools.cache
def formats() -> dict[str, Format]:
    return {format.name: format for format in map(read_format, range(library().tp_format_count()))}


@functools.cache
def plain_formats() -> dict[str, dict[int, Format]]:
    """Those that an array has when none is named, by its dtype and its channels."""
    found: dict[str, dict[int, Format]] = {}
    for format in formats().values():
        if format.has_channel_axis and not format.is_normalized:
            found.setdefault(format.dtype, {})[format.channels] = format
    return found
