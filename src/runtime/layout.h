/* What shapes consist of, and the sizes that follow from a description. Knows nothing of CUDA. */
#ifndef TEXPROBE_RUNTIME_LAYOUT_H
#define TEXPROBE_RUNTIME_LAYOUT_H

#include "format.h"

#define SHAPE_COUNT (TP_SHAPE_PITCHED_2D + 1)
#define MAX_LEVELS 31 /* no size exceeds INT32_MAX */
#define CUBE_FACES 6

typedef struct Shape {
    const char *name;
    const char *geometry; /* as PTX spells it */
    int axes;             /* how many of width, height and depth it has */
    bool layered, cubemap;
    bool in_place; /* reads the caller's memory, and has no array */
} Shape;

/* A box of texels. Slices are planes, layers or faces. */
typedef struct Extent {
    size_t width, height, slices;
} Extent;

/* NULL for a value outside the enum. */
const Shape *tp_find_shape(tp_shape shape);

/* The rest need a description whose shape and format exist. */

/* What a fetch returns: floats, or signed or unsigned integers. */
tp_kind tp_fetched_kind(const tp_texture_desc *desc);

/* A direction has no unit, so a cubemap has them whatever its flag says. */
bool tp_has_normalized_coords(const tp_texture_desc *desc);

/* The length of the whole mipmap chain. */
size_t tp_possible_levels(const tp_texture_desc *desc);

/* Replaces each size that is zero with what zero means. */
void tp_fill_sizes(tp_texture_desc *desc);

Extent tp_level_extent(const tp_texture_desc *filled, size_t level);

/* With packed rows. */
size_t tp_level_bytes(const tp_texture_desc *filled, size_t level);

/* a * b * c, or SIZE_MAX if no object can be that large. */
size_t tp_volume(size_t a, size_t b, size_t c);

static inline size_t or_default(size_t value, size_t otherwise) {
    return value ? value : otherwise;
}

#endif
