"""libtexprobe through ctypes. The structs and names mirror texprobe/runtime.h."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import c_bool, c_double, c_float, c_int, c_int32, c_size_t, c_uint, c_ulonglong, c_void_p
from pathlib import Path

SONAME = "libtexprobe.so.0"

# Each in the order of its enum.
SHAPES = ("2d", "1d", "3d", "1d_layered", "2d_layered", "cubemap", "cubemap_layered", "buffer", "pitched_2d")
DTYPES = ("float32", "float16", "uint8", "int8", "uint16", "int16", "uint32", "int32")
CHANNELS = (1, 2, 4)
FILTERS = ("point", "linear")
ADDRESSES = ("clamp", "wrap", "mirror", "border")


class TextureError(RuntimeError):
    """libtexprobe is missing, or a CUDA call failed."""


class NoDeviceError(TextureError):
    """There is no GPU, no driver, or a driver that is too old."""


ERRORS: dict[int, type[Exception]] = {1: ValueError, 2: ValueError, 3: NoDeviceError, 4: MemoryError}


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
    )


class Region(ctypes.Structure):
    _fields_ = tuple(
        (name, c_size_t)
        for name in (
            "level",
            "x",
            "y",
            "slice",
            "width",
            "height",
            "slices",
            "pitch_bytes",
            "slice_pitch_bytes",
        )
    )


class SampleDesc(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        *((name, c_void_p) for name in ("coords", "indices", "layers", "lods")),
        ("layer", c_int32),
        ("lod", c_float),
        *((name, c_void_p) for name in ("out", "stream")),
        ("row_points", c_size_t),
    )


# The result, then the arguments.
FUNCTIONS: dict[str, tuple[type | None, ...]] = {
    "tp_last_error": (ctypes.c_char_p,),
    "tp_texture_create_sized": (c_int, c_void_p, c_size_t, c_void_p),
    "tp_texture_view_sized": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "tp_texture_destroy": (None, c_void_p),
    "tp_texture_handle": (c_ulonglong, c_void_p),
    "tp_texture_surface": (c_ulonglong, c_void_p),
    "tp_texture_describe_sized": (c_int, c_void_p, c_void_p, c_size_t),
    "tp_texture_upload_sized": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p),
    "tp_texture_download_sized": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p),
    "tp_texture_build_mipmaps": (c_int, c_void_p, c_void_p),
    "tp_sample_sized": (c_int, c_void_p, c_void_p, c_size_t),
}


@functools.cache
def library() -> ctypes.CDLL:
    """The one that TEXPROBE_LIBRARY names, or else the package's own, or else the system's."""
    own = Path(__file__).parent / SONAME
    path = os.environ.get("TEXPROBE_LIBRARY") or (str(own) if own.exists() else SONAME)
    try:
        loaded = ctypes.CDLL(path)
        for name, (result, *arguments) in FUNCTIONS.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise TextureError(
            f"Texture needs libtexprobe, which did not load ({error}). Install texprobe again with nvcc on "
            f"PATH, which builds it, or set TEXPROBE_LIBRARY to the path of {SONAME}."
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
        raise ERRORS.get(status, TextureError)(library().tp_last_error().decode(errors="replace"))
