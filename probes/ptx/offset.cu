// Fetches that add a whole number of texels, from -8 to 7, to each coordinate. Cubemaps take no offset.
#include "texture.cuh"

#define WITH_OFFSET(shape, axes)                                                                             \
    FETCH(tex##shape##Offset, "tex" GEOMETRY_##shape, ".f32", (POINT_##shape(float), OFFSET_##axes),         \
          POINT_PTX_##shape "], " OFFSET_PTX_##axes, POINT_INPUTS_##shape(FLOAT), OFFSET_INPUTS_##axes)      \
    FETCH(tex##shape##LodOffset, "tex.level" GEOMETRY_##shape, ".f32",                                       \
          (POINT_##shape(float), float level, OFFSET_##axes),                                                \
          POINT_PTX_##shape "], %[level], " OFFSET_PTX_##axes, POINT_INPUTS_##shape(FLOAT), FLOAT(level),    \
          OFFSET_INPUTS_##axes)                                                                              \
    FETCH(tex##shape##GradOffset, "tex.grad" GEOMETRY_##shape, ".f32",                                       \
          (POINT_##shape(float), GRADIENTS_##axes, OFFSET_##axes),                                           \
          POINT_PTX_##shape "], " GRADIENTS_PTX_##axes ", " OFFSET_PTX_##axes, POINT_INPUTS_##shape(FLOAT),  \
          GRADIENTS_INPUTS_##axes, OFFSET_INPUTS_##axes)

WITH_OFFSET(1D, 1)
WITH_OFFSET(2D, 2)
WITH_OFFSET(3D, 3)
WITH_OFFSET(1DLayered, 1)
WITH_OFFSET(2DLayered, 2)
