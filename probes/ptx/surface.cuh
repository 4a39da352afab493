// A function that sends `val` to a surface, with an instruction for each boundary mode. `value` is the PTX of
// the last operand, and the arguments after it are the inputs that it names.
#pragma once

#include "operands.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and declarations
// NOLINTBEGIN(bugprone-branch-clone): the check does not compare the text of an asm
#define SEND(opcode, shape, value, ...)                                                                      \
    asm volatile(opcode " [%[surface], " POINT_PTX_##shape "], " value ";"                                   \
                 :                                                                                           \
                 : [surface] "l"(surface), POINT_INPUTS_##shape(INT), __VA_ARGS__)

#define TO_SURFACE(name, Element, opcode, shape, ...)                                                        \
    __device__ void name(Element val, cudaSurfaceObject_t surface, POINT_##shape(int),                       \
                         cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                              \
        switch (mode) {                                                                                      \
        case cudaBoundaryModeZero: SEND(opcode ".zero", shape, __VA_ARGS__); break;                          \
        case cudaBoundaryModeClamp: SEND(opcode ".clamp", shape, __VA_ARGS__); break;                        \
        default: SEND(opcode ".trap", shape, __VA_ARGS__);                                                   \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-branch-clone)
// NOLINTEND(bugprone-macro-parentheses)
