// The operands of each shape, three ways: as parameters, as PTX, and as the inputs of an asm.
#pragma once

#include <surface_types.h>
#include <texture_types.h>
#include <vector_types.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and declarations
#define UNPACK(...) __VA_ARGS__
#define FLOAT(name) [name] "f"(name)
#define INT(name) [name] "r"(name)

#define GEOMETRY_1D ".1d"
#define POINT_1D(T) T x
#define POINT_PTX_1D "{%[x]}"
#define POINT_INPUTS_1D(AS) AS(x)

#define GEOMETRY_2D ".2d"
#define POINT_2D(T) T x, T y
#define POINT_PTX_2D "{%[x], %[y]}"
#define POINT_INPUTS_2D(AS) AS(x), AS(y)

// PTX has no vector of three, and ignores the fourth element.
#define GEOMETRY_3D ".3d"
#define POINT_3D(T) T x, T y, T z
#define POINT_PTX_3D "{%[x], %[y], %[z], %[z]}"
#define POINT_INPUTS_3D(AS) AS(x), AS(y), AS(z)

#define GEOMETRY_1DLayered ".a1d"
#define POINT_1DLayered(T) T x, int layer
#define POINT_PTX_1DLayered "{%[layer], %[x]}"
#define POINT_INPUTS_1DLayered(AS) AS(x), INT(layer)

#define GEOMETRY_2DLayered ".a2d"
#define POINT_2DLayered(T) T x, T y, int layer
#define POINT_PTX_2DLayered "{%[layer], %[x], %[y], %[y]}"
#define POINT_INPUTS_2DLayered(AS) AS(x), AS(y), INT(layer)

#define GEOMETRY_Cubemap ".cube"
#define POINT_Cubemap POINT_3D
#define POINT_PTX_Cubemap POINT_PTX_3D
#define POINT_INPUTS_Cubemap POINT_INPUTS_3D

#define GEOMETRY_CubemapLayered ".acube"
#define POINT_CubemapLayered(T) T x, T y, T z, int layer
#define POINT_PTX_CubemapLayered "{%[layer], %[x], %[y], %[z]}"
#define POINT_INPUTS_CubemapLayered(AS) AS(x), AS(y), AS(z), INT(layer)

// Gradients and offsets go by the number of axes.
#define GRADIENTS_1 float dPdx, float dPdy
#define GRADIENTS_PTX_1 "{%[dPdx]}, {%[dPdy]}"
#define GRADIENTS_INPUTS_1 FLOAT(dPdx), FLOAT(dPdy)

#define GRADIENTS_2 float2 dPdx, float2 dPdy
#define GRADIENTS_PTX_2 "{%[xx], %[xy]}, {%[yx], %[yy]}"
#define GRADIENTS_INPUTS_2 [xx] "f"(dPdx.x), [xy] "f"(dPdx.y), [yx] "f"(dPdy.x), [yy] "f"(dPdy.y)

#define GRADIENTS_3 float4 dPdx, float4 dPdy
#define GRADIENTS_PTX_3 "{%[xx], %[xy], %[xz], %[xz]}, {%[yx], %[yy], %[yz], %[yz]}"
#define GRADIENTS_INPUTS_3 GRADIENTS_INPUTS_2, [xz] "f"(dPdx.z), [yz] "f"(dPdy.z)

#define OFFSET_1 int offsetX
#define OFFSET_PTX_1 "{%[offsetX]}"
#define OFFSET_INPUTS_1 INT(offsetX)

#define OFFSET_2 OFFSET_1, int offsetY
#define OFFSET_PTX_2 "{%[offsetX], %[offsetY]}"
#define OFFSET_INPUTS_2 OFFSET_INPUTS_1, INT(offsetY)

#define OFFSET_3 OFFSET_2, int offsetZ
#define OFFSET_PTX_3 "{%[offsetX], %[offsetY], %[offsetZ], %[offsetZ]}"
#define OFFSET_INPUTS_3 OFFSET_INPUTS_2, INT(offsetZ)
// NOLINTEND(bugprone-macro-parentheses)
