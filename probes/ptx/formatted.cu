// Stores that convert each 32-bit channel to the surface's format. x counts texels.
#include "surface.cuh"

#define STORE(shape, Element, type, ...)                                                                     \
    TO_SURFACE(surf##shape##writeFormatted_##Element, Element, "sust.p" GEOMETRY_##shape type, shape,        \
               __VA_ARGS__)

// The instruction takes bits, and it is the surface's format that makes them a float or an integer.
#define CHANNEL(name, value) [name] "r"(__builtin_bit_cast(unsigned, value))

#define STORE_FOUR(shape, Vector)                                                                            \
    STORE(shape, Vector, ".v4.b32", "{%[r], %[g], %[b], %[a]}", CHANNEL(r, val.x), CHANNEL(g, val.y),        \
          CHANNEL(b, val.z), CHANNEL(a, val.w))

#define STORES(shape)                                                                                        \
    STORE(shape, float, ".b32", "{%[r]}", CHANNEL(r, val))                                                   \
    STORE(shape, float2, ".v2.b32", "{%[r], %[g]}", CHANNEL(r, val.x), CHANNEL(g, val.y))                    \
    STORE_FOUR(shape, float4)                                                                                \
    STORE_FOUR(shape, int4)                                                                                  \
    STORE_FOUR(shape, uint4)

STORES(1D)
STORES(2D)
STORES(3D)
STORES(1DLayered)
STORES(2DLayered)
