// Fetches of one texel by its index, as tex1Dfetch does for a buffer. Cubemaps take no integer coordinates.
#include "texture.cuh"

#define BY_INDEX(shape)                                                                                      \
    FETCH(tex##shape##fetch, "tex" GEOMETRY_##shape, ".s32", (POINT_##shape(int)), POINT_PTX_##shape "]",    \
          POINT_INPUTS_##shape(INT))

#define BY_INDEX_AND_LEVEL(shape)                                                                            \
    FETCH(tex##shape##fetchLod, "tex.level" GEOMETRY_##shape, ".s32", (POINT_##shape(int), int level),       \
          POINT_PTX_##shape "], %[level]", POINT_INPUTS_##shape(INT), INT(level))

BY_INDEX(2D)
BY_INDEX(3D)
BY_INDEX(1DLayered)
BY_INDEX(2DLayered)

// Not 1D: ptxas accepts it, and the GPU returns zeros. The 2D call reads a 1D array.
BY_INDEX_AND_LEVEL(2D)
BY_INDEX_AND_LEVEL(3D)
BY_INDEX_AND_LEVEL(1DLayered)
BY_INDEX_AND_LEVEL(2DLayered)
