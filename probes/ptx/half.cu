// Fetches that return the bits of four half-precision numbers: one in each field of a ushort4, or two in each
// field of a uint2. Bits, because C has no type for a half that every compiler knows.
#include "texture.cuh"

#define FETCH_HALVES(name, opcode, parameters, operands, ...)                                                \
    FETCH_VECTOR(name, ushort4, "=h", opcode ".v4.f16.f32", parameters, operands, __VA_ARGS__)               \
    __device__ uint2 name##_uint2(cudaTextureObject_t texture, UNPACK parameters) {                          \
        uint2 pairs;                                                                                         \
        asm(opcode ".v2.f16x2.f32 {%0, %1}, [%[texture], " operands ";"                                      \
            : "=r"(pairs.x), "=r"(pairs.y)                                                                   \
            : [texture] "l"(texture), __VA_ARGS__);                                                          \
        return pairs;                                                                                        \
    }

#define AS_HALVES(shape, axes)                                                                               \
    FETCH_HALVES(tex##shape##Half, "tex" GEOMETRY_##shape, (POINT_##shape(float)), POINT_PTX_##shape "]",    \
                 POINT_INPUTS_##shape(FLOAT))                                                                \
    FETCH_HALVES(tex##shape##LodHalf, "tex.level" GEOMETRY_##shape, (POINT_##shape(float), float level),     \
                 POINT_PTX_##shape "], %[level]", POINT_INPUTS_##shape(FLOAT), FLOAT(level))                 \
    FETCH_HALVES(tex##shape##GradHalf, "tex.grad" GEOMETRY_##shape,                                          \
                 (POINT_##shape(float), GRADIENTS_##axes), POINT_PTX_##shape "], " GRADIENTS_PTX_##axes,     \
                 POINT_INPUTS_##shape(FLOAT), GRADIENTS_INPUTS_##axes)

AS_HALVES(1D, 1)
AS_HALVES(2D, 2)
AS_HALVES(3D, 3)
AS_HALVES(1DLayered, 1)
AS_HALVES(2DLayered, 2)
AS_HALVES(Cubemap, 3)
AS_HALVES(CubemapLayered, 3)
