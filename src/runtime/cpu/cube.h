/* Cubemaps: from a direction to a face, and from one face over its edge to the next. */
#ifndef TEXPROBE_RUNTIME_CPU_CUBE_H
#define TEXPROBE_RUNTIME_CPU_CUBE_H

#include "blend.h"

/* Where a direction meets the cube from -1 to 1. Faces are numbered +x, -x, +y, -y, +z, -z. */
typedef struct CubePoint {
    float at[3];
    int face;
} CubePoint;

CubePoint tp_cpu_cube_point(const float direction[3]);

/* The point's position along x (0) or y (1) of its face. */
int64_t tp_cpu_cube_position(const Resource *texture, const Level *level, const CubePoint *point, int axis);

/* Sets the texels of a quad that may reach over the edges of its face. `low` is its corner 0, and
 * `first_face` the slice of the layer's face 0. Only three faces meet at a corner of the cube, so a texel may
 * be missing: returns its corner, or else -1. */
int tp_cpu_seamless_texels(const Resource *texture, const Level *level, int32_t first_face, int face,
                           const int32_t low[2], Quad *quad);

/* Hands the weight of the missing texel to the other three. */
void tp_cpu_share_corner(Quad *quad, int missing);

#endif
