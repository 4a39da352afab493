/* From a coordinate to texels, one axis at a time. */
#ifndef TEXPROBE_RUNTIME_CPU_ADDRESS_H
#define TEXPROBE_RUNTIME_CPU_ADDRESS_H

#include "resource.h"

/* A position counts 512ths of a texel: one bit more than a weight has, to round with. */
enum { POSITION_BITS = STEP_BITS + 1 };

/* In place of an index, for a texel of the border. */
enum { OUTSIDE = -1 };

/* The two texels that a linear fetch blends along an axis, and the weight of the second. */
typedef struct Span {
    int32_t index[2];
    int32_t fraction;
} Span;

/* `fixed` is a normalized coordinate, with the level's bits of fraction. */
INLINE int64_t scale_position(tp_address mode, const Level *level, int axis, int64_t fixed) {
    int bits = level->normalized_bits[axis], size = level->size[axis];
    int64_t one = (int64_t)1 << bits;
    bool repeats = mode == TP_ADDRESS_WRAP || mode == TP_ADDRESS_MIRROR;
    /* The limit shows only where a gather's longest offset leads back to a single texel. */
    return (repeats ? fixed & (2 * one - 1) : clamp(fixed, -32 * one, 32 * one)) * size >>
           (bits - POSITION_BITS);
}

INLINE int64_t position_on(const Resource *texture, const Level *level, int axis, uint32_t coordinate) {
    if (!texture->has_normalized_coords) return to_fixed(coordinate, POSITION_BITS);
    return scale_position(texture->address[axis], level, axis,
                          to_fixed(coordinate, level->normalized_bits[axis]));
}

INLINE int32_t apply_address_mode(tp_address mode, int32_t size, int64_t index) {
    if ((uint64_t)index < (uint64_t)size) return (int32_t)index;
    if (mode == TP_ADDRESS_CLAMP) return index < 0 ? 0 : size - 1;
    if (mode == TP_ADDRESS_BORDER) return OUTSIDE;
    int32_t period = mode == TP_ADDRESS_WRAP ? size : 2 * size, place = (int32_t)index % period;
    place += place < 0 ? period : 0;
    return place < size ? place : period - 1 - place;
}

INLINE int32_t nearest_texel(tp_address mode, int32_t size, int64_t position) {
    return apply_address_mode(mode, size, position >> POSITION_BITS);
}

/* In 256ths of a texel from the centre of the first, with halves rounded up. */
INLINE int64_t steps_from_centre(int64_t position) {
    return ((position + 1) >> 1) - STEPS / 2;
}

INLINE Span span_at(tp_address mode, int32_t size, int64_t position) {
    int64_t steps = steps_from_centre(position), low = steps >> STEP_BITS;
    int32_t fraction = (int32_t)(steps & (STEPS - 1));
    if ((uint64_t)low < (uint64_t)size - 1) return (Span){{(int32_t)low, (int32_t)low + 1}, fraction};
    /* Clamping moves the position itself, and so changes how the other axes' weights are rounded. */
    return (Span){{apply_address_mode(mode, size, low), apply_address_mode(mode, size, low + 1)},
                  mode == TP_ADDRESS_CLAMP ? 0 : fraction};
}

/* `slice` is a plane, a layer or a face. */
INLINE const unsigned char *texel_at(const Resource *texture, const Level *level, int32_t x, int32_t y,
                                     int32_t slice) {
    if ((x | y | slice) < 0) return texture->border;
    return level->texels + (size_t)x * level->stride[0] + (size_t)y * level->stride[1] +
           (size_t)slice * level->stride[2];
}

#endif
