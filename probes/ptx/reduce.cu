// Atomic updates of a surface. x counts bytes, as for surf2Dwrite.
#include "surface.cuh"

#define REDUCE(shape, name, Element, constraint, operation, type)                                            \
    TO_SURFACE(surf##shape##name, Element, "sured.b" operation GEOMETRY_##shape type, shape,                 \
               "%[val]", [val] constraint(val))

#define REDUCTIONS(shape)                                                                                    \
    REDUCE(shape, Add_int, int, "r", ".add", ".s32")                                                         \
    REDUCE(shape, Add_uint, unsigned, "r", ".add", ".u32")                                                   \
    REDUCE(shape, Add_ulonglong, unsigned long long, "l", ".add", ".u64")                                    \
    REDUCE(shape, Min_int, int, "r", ".min", ".s32")                                                         \
    REDUCE(shape, Min_uint, unsigned, "r", ".min", ".u32")                                                   \
    REDUCE(shape, Min_longlong, long long, "l", ".min", ".s64")                                              \
    REDUCE(shape, Min_ulonglong, unsigned long long, "l", ".min", ".u64")                                    \
    REDUCE(shape, Max_int, int, "r", ".max", ".s32")                                                         \
    REDUCE(shape, Max_uint, unsigned, "r", ".max", ".u32")                                                   \
    REDUCE(shape, Max_longlong, long long, "l", ".max", ".s64")                                              \
    REDUCE(shape, Max_ulonglong, unsigned long long, "l", ".max", ".u64")                                    \
    REDUCE(shape, And_uint, unsigned, "r", ".and", ".b32")                                                   \
    REDUCE(shape, Or_uint, unsigned, "r", ".or", ".b32")

REDUCTIONS(1D)
REDUCTIONS(2D)
REDUCTIONS(3D)
