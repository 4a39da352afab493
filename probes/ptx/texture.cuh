// Texture fetches, a function for each element type. `operands` is the PTX after the handle, and the
// arguments after it are the inputs that it names.
#pragma once

#include "operands.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and declarations
#define FETCH_INTO(texel, constraint, opcode, operands, ...)                                                 \
    asm(opcode " {%0, %1, %2, %3}, [%[texture], " operands ";"                                               \
        : constraint(texel.x), constraint(texel.y), constraint(texel.z), constraint(texel.w)                 \
        : [texture] "l"(texture), __VA_ARGS__)

#define FETCH_VECTOR(name, Vector, constraint, opcode, parameters, ...)                                      \
    __device__ Vector name##_##Vector(cudaTextureObject_t texture, UNPACK parameters) {                      \
        Vector texel;                                                                                        \
        FETCH_INTO(texel, constraint, opcode, __VA_ARGS__);                                                  \
        return texel;                                                                                        \
    }

// The instruction returns four 32-bit channels whatever the format, so these five types read every texture.
#define FETCH(name, opcode, coordinate_type, parameters, ...)                                                \
    FETCH_VECTOR(name, int4, "=r", opcode ".v4.s32" coordinate_type, parameters, __VA_ARGS__)                \
    FETCH_VECTOR(name, uint4, "=r", opcode ".v4.u32" coordinate_type, parameters, __VA_ARGS__)               \
    FETCH_VECTOR(name, float4, "=f", opcode ".v4.f32" coordinate_type, parameters, __VA_ARGS__)              \
    __device__ float2 name##_float2(cudaTextureObject_t texture, UNPACK parameters) {                        \
        float4 texel;                                                                                        \
        FETCH_INTO(texel, "=f", opcode ".v4.f32" coordinate_type, __VA_ARGS__);                              \
        return {texel.x, texel.y};                                                                           \
    }                                                                                                        \
    __device__ float name##_float(cudaTextureObject_t texture, UNPACK parameters) {                          \
        float4 texel;                                                                                        \
        FETCH_INTO(texel, "=f", opcode ".v4.f32" coordinate_type, __VA_ARGS__);                              \
        return texel.x;                                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)
