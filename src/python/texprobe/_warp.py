"""The structs and enums of texprobe/warp.h. They are filled on every call, so `struct` packs them, which
takes a tenth of the time of ctypes. An array is its address, its type, True for has_strides, and five
strides."""

from __future__ import annotations

import struct

Array = tuple[int, ...]

ARRAY = "Pi?5n"
WARP = struct.Struct(f"{ARRAY * 3} 3N 3N 3N dP 4i? 12d")
GRADIENTS = struct.Struct(f"{ARRAY * 2} PN")
SPLINE = struct.Struct(f"{ARRAY * 2} 3N 3N d i? P")

NO_ARRAY: Array = (0,) * 8
NO_MATRIX = (0.0,) * 12

INTERPOLATIONS = ("nearest", "linear", "bspline", "catmull_rom", "bicubic")
NEAREST, LINEAR, BSPLINE, CATMULL_ROM, BICUBIC = range(1, 6)
CLAMP, WRAP, MIRROR, BORDER, MIRROR_CENTERS, WRAP_CENTERS, CUT = range(7)
TEXELS, INDICES, NORMALIZED, SIGNED, SIGNED_CENTERS = range(5)
LIKE_TEXTURE, LIKE_SCIPY, LIKE_TORCH = range(3)

# A tp_type and its size, by the name of a dtype.
TYPES = {
    "float32": (0, 4),
    "float16": (1, 2),
    "bfloat16": (2, 2),
    "float64": (3, 8),
    "bool": (4, 1),
    "uint8": (4, 1),
    "int8": (5, 1),
    "uint16": (6, 2),
    "int16": (7, 2),
    "uint32": (8, 4),
    "int32": (9, 4),
    "uint64": (10, 8),
    "int64": (11, 8),
}
