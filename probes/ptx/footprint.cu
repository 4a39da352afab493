// Gathers: one channel of the four texels that a linear fetch would blend. CUDA C++ has only the 2D one.
#include "texture.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and declarations
// NOLINTBEGIN(bugprone-branch-clone): the check does not compare the text of an asm
#define GATHER_VECTOR(name, Vector, constraint, suffix, parameters, ...)                                     \
    __device__ Vector name##_##Vector(cudaTextureObject_t texture, UNPACK parameters, int comp = 0) {        \
        Vector texels;                                                                                       \
        switch (comp) {                                                                                      \
        case 0: FETCH_INTO(texels, constraint, "tld4.r" suffix, __VA_ARGS__); break;                         \
        case 1: FETCH_INTO(texels, constraint, "tld4.g" suffix, __VA_ARGS__); break;                         \
        case 2: FETCH_INTO(texels, constraint, "tld4.b" suffix, __VA_ARGS__); break;                         \
        default: FETCH_INTO(texels, constraint, "tld4.a" suffix, __VA_ARGS__);                               \
        }                                                                                                    \
        return texels;                                                                                       \
    }
// NOLINTEND(bugprone-branch-clone)
// NOLINTEND(bugprone-macro-parentheses)

#define GATHER(name, geometry, ...)                                                                          \
    GATHER_VECTOR(name, int4, "=r", geometry ".v4.s32.f32", __VA_ARGS__)                                     \
    GATHER_VECTOR(name, uint4, "=r", geometry ".v4.u32.f32", __VA_ARGS__)                                    \
    GATHER_VECTOR(name, float4, "=f", geometry ".v4.f32.f32", __VA_ARGS__)

#define GATHER_AT_POINT(shape)                                                                               \
    GATHER(tex##shape##Gather, GEOMETRY_##shape, (POINT_##shape(float)), POINT_PTX_##shape "]",              \
           POINT_INPUTS_##shape(FLOAT))

#define GATHER_WITH_OFFSET(shape)                                                                            \
    GATHER(tex##shape##GatherOffset, GEOMETRY_##shape, (POINT_##shape(float), OFFSET_2),                     \
           POINT_PTX_##shape "], " OFFSET_PTX_2, POINT_INPUTS_##shape(FLOAT), OFFSET_INPUTS_2)

GATHER_AT_POINT(2DLayered)
GATHER_AT_POINT(Cubemap)
GATHER_AT_POINT(CubemapLayered)

GATHER_WITH_OFFSET(2D)
GATHER_WITH_OFFSET(2DLayered)
