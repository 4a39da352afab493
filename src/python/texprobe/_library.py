"""Loads libtexprobe and the compiled module. What is done once, such as describing a texture, goes through
ctypes, with structs and names that mirror texprobe/runtime.h."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import c_bool, c_char_p, c_double, c_float, c_int, c_int32, c_size_t, c_uint, c_void_p
from pathlib import Path

from ._errors import TextureError, from_status

try:
    from . import _native as native
except ImportError:  # built with no C compiler. The device functions need none, and library() explains
    native = None  # type: ignore[assignment]

__all__ = [
    "ADDRESSES",
    "FILTERS",
    "KINDS",
    "SHAPES",
    "FormatInfo",
    "Limits",
    "TextureDesc",
    "call",
    "library",
    "native",
]

SONAME = "libtexprobe.so.0"

# Each in the order of its enum.
SHAPES = ("2d", "1d", "3d", "1d_layered", "2d_layered", "cubemap", "cubemap_layered", "buffer", "pitched_2d")
KINDS = ("float", "unsigned", "signed", "unorm", "snorm")
FILTERS = ("point", "linear")
ADDRESSES = ("clamp", "wrap", "mirror", "border")


class TextureDesc(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("shape", "format")),
        *((name, c_size_t) for name in ("width", "height", "depth", "layers", "levels")),
        *((name, c_int) for name in ("filter", "mipmap_filter")),
        ("address", c_int * 3),
        *((name, c_bool) for name in ("normalized_coords", "normalized_values", "srgb", "seamless")),
        ("border_color", c_double * 4),
        ("max_anisotropy", c_uint),
        *((name, c_float) for name in ("lod_bias", "min_lod", "max_lod")),
        *((name, c_bool) for name in ("writable", "gather", "build_mipmaps")),
        *((name, c_void_p) for name in ("data", "device_data")),
        ("pitch_bytes", c_size_t),
        ("stream", c_void_p),
        *((name, c_bool) for name in ("on_cpu", "read_only", "strict", "has_device")),
        ("device", c_int32),
    )


class FormatInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_int),
        ("has_srgb", c_bool),
        *(
            (name, c_size_t)
            for name in ("channels", "channel_bits", "block_width", "block_height", "block_bytes")
        ),
    )


class Limits(ctypes.Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("width", "height", "depth", "layers")),
        *((name, c_size_t) for name in ("pitch_bytes", "pitch_alignment_bytes", "data_alignment_bytes")),
    )


# The result, then the arguments.
FUNCTIONS: dict[str, tuple[type | None, ...]] = {
    "tp_last_error": (c_char_p,),
    "tp_format_count": (c_size_t,),
    "tp_format_describe_sized": (c_int, c_int, c_void_p, c_size_t),
    "tp_pointer_device": (c_int, c_void_p, c_void_p),
    "tp_texture_check_sized": (c_int, c_void_p, c_size_t),
    "tp_texture_limits_sized": (c_int, c_void_p, c_size_t, c_void_p, c_size_t),
    "tp_trim": (c_int,),
}


@functools.cache
def library() -> ctypes.CDLL:
    """The one that TEXPROBE_LIBRARY names, or else the package's own, or else the system's."""
    if not native:
        raise TextureError(
            "Texture needs the package's compiled module, which was not built. Install a C compiler and "
            "Python's headers (python3-dev on Debian), and then texprobe again."
        )
    own = Path(__file__).parent / SONAME
    path = os.environ.get("TEXPROBE_LIBRARY") or (str(own) if own.exists() else SONAME)
    try:
        loaded = ctypes.CDLL(path)
        for name, (result, *arguments) in FUNCTIONS.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, arguments
        native.bind(loaded._handle)
    except (OSError, AttributeError) as error:
        raise TextureError(
            f"Texture needs libtexprobe, which did not load ({error}). Install texprobe again with nvcc on "
            f"PATH, which builds it if it is of CUDA 12 or later, or set TEXPROBE_LIBRARY to the path of "
            f"{SONAME}."
        ) from None
    return loaded


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a tp_status. A struct is passed as its address and its size."""
    flat: list[object] = []
    for argument in arguments:
        if isinstance(argument, ctypes.Structure):
            flat += [ctypes.byref(argument), ctypes.sizeof(argument)]
        else:
            flat.append(argument)
    if status := getattr(library(), name)(*flat):
        raise from_status(status, library().tp_last_error())
