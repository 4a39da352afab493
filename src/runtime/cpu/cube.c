#include "cube.h"

#include "reciprocal.h"

/* For each face, the axis of space that its x and y run along, and in which direction. */
static const struct {
    int axis, sign;
} face_axes[CUBE_FACES][2] = {{{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}},
                              {{0, 1}, {2, -1}},  {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}}};

/* Orders floats by magnitude, with NaN below all. */
static int64_t rank(float value) {
    return is_nan(bits_of(value)) ? -1 : (int64_t)(bits_of(value) & ~FLOAT_SIGN);
}

/* Ties go to z, and then to y. */
static int major_axis(const float vector[3]) {
    int major = 2;
    for (int axis = 1; axis >= 0; axis--)
        if (rank(vector[axis]) > rank(vector[major])) major = axis;
    return major;
}

/* The division is not the texture unit's. ptxas puts it before the fetch, as an approximate reciprocal and
 * three products, so a coordinate may come out a bit above or below 1. The unit then puts the point on the
 * cube. */
CubePoint tp_cpu_cube_point(const float direction[3]) {
    float scale = float_of(tp_cpu_reciprocal(bits_of(direction[major_axis(direction)]) & ~FLOAT_SIGN));
    CubePoint point;
    for (int axis = 0; axis < 3; axis++) point.at[axis] = (float)(widen(direction[axis]) * scale);
    int major = major_axis(point.at);
    point.face = 2 * major + (point.at[major] < 0);
    for (int axis = 0; axis < 3; axis++)
        if (axis == major || rank(point.at[axis]) > rank(1)) point.at[axis] = point.at[axis] < 0 ? -1 : 1;
    return point;
}

int64_t tp_cpu_cube_position(const Resource *texture, const Level *level, const CubePoint *point, int axis) {
    int bits = level->normalized_bits[axis];
    float along = point->at[face_axes[point->face][axis].axis] * (float)face_axes[point->face][axis].sign;
    int64_t half = (int64_t)1 << (bits - 1), fixed = to_fixed(bits_of(along), bits - 1) + half;
    return scale_position(texture->address[axis], level, axis,
                          texture->is_seamless ? clamp(fixed, 0, 2 * half) : fixed);
}

/* A texel is placed in space by twice its centre's distance from the cube's, so a face lies at +-size. One
 * that is just beyond an edge is folded around it. */
static const unsigned char *texel_over_edge(const Resource *texture, const Level *level, int32_t first_face,
                                            int face, const int32_t index[2]) {
    int32_t size = level->size[0], space[3] = {0}, folded[2];
    int next = face;
    for (int axis = 0; axis < 2; axis++) {
        int32_t place = (2 * index[axis] + 1 - size) * face_axes[face][axis].sign;
        space[face_axes[face][axis].axis] = place;
        if (place < -size || place > size) next = 2 * face_axes[face][axis].axis + (place < 0);
    }
    space[face / 2] = face % 2 ? 1 - size : size - 1;
    for (int axis = 0; axis < 2; axis++)
        folded[axis] = (space[face_axes[next][axis].axis] * face_axes[next][axis].sign + size - 1) / 2;
    return texel_at(texture, level, folded[0], folded[1], first_face + next);
}

int tp_cpu_seamless_texels(const Resource *texture, const Level *level, int32_t first_face, int face,
                           const int32_t low[2], Quad *quad) {
    int missing = -1;
    for (int corner = 0; corner < CORNERS; corner++) {
        int32_t index[2] = {low[0] + (corner & 1), low[1] + (corner >> 1)}, size = level->size[0];
        if ((index[0] < 0 || index[0] >= size) && (index[1] < 0 || index[1] >= size))
            missing = corner;
        else
            quad->texels[corner] = texel_over_edge(texture, level, first_face, face, index);
    }
    if (missing >= 0) quad->texels[missing] = quad->texels[CORNERS - 1 - missing];
    return missing;
}

/* What rounding leaves goes to the texel opposite, which is on the fetch's own face. All three take part,
 * even if the missing one has no weight. */
void tp_cpu_share_corner(Quad *quad, int missing) {
    int32_t weight = quad->weights[missing], third = (weight + 1) / 3;
    quad->weights[missing] = 0;
    quad->weights[missing ^ 1] += third;
    quad->weights[missing ^ 2] += third;
    quad->weights[missing ^ 3] += weight - 2 * third;
    quad->members = (1U << CORNERS) - 1;
}
