#include "layout.h"

#define SHAPE(name, ...) [TP_SHAPE_##name] = {"TP_SHAPE_" #name, __VA_ARGS__}

static const Shape shapes[SHAPE_COUNT] = {
    SHAPE(1D, "1d", .axes = 1),
    SHAPE(2D, "2d", .axes = 2),
    SHAPE(3D, "3d", .axes = 3),
    SHAPE(1D_LAYERED, "a1d", .axes = 1, .layered = true),
    SHAPE(2D_LAYERED, "a2d", .axes = 2, .layered = true),
    SHAPE(CUBEMAP, "cube", .axes = 2, .cubemap = true),
    SHAPE(CUBEMAP_LAYERED, "acube", .axes = 2, .layered = true, .cubemap = true),
    SHAPE(BUFFER, "1d", .axes = 1, .in_place = true),
    SHAPE(PITCHED_2D, "2d", .axes = 2, .in_place = true),
};

const Shape *tp_find_shape(tp_shape shape) {
    return (unsigned)shape < SHAPE_COUNT ? &shapes[shape] : NULL;
}

tp_kind tp_fetched_kind(const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    return holds_integers(format) && !desc->normalized_values ? format->kind : TP_KIND_FLOAT;
}

bool tp_has_normalized_coords(const tp_texture_desc *desc) {
    return desc->normalized_coords || shapes[desc->shape].cubemap;
}

size_t tp_possible_levels(const tp_texture_desc *desc) {
    size_t levels = 1;
    for (size_t size = desc->width | desc->height | desc->depth; size > 1; size /= 2) levels++;
    return levels;
}

void tp_fill_sizes(tp_texture_desc *desc) {
    desc->height = or_default(desc->height, shapes[desc->shape].cubemap ? desc->width : 1);
    desc->depth = or_default(desc->depth, 1);
    desc->layers = or_default(desc->layers, 1);
    desc->levels = or_default(desc->levels, desc->build_mipmaps ? tp_possible_levels(desc) : 1);
}

Extent tp_level_extent(const tp_texture_desc *filled, size_t level) {
    size_t faces = shapes[filled->shape].cubemap ? CUBE_FACES : 1;
    return (Extent){or_default(filled->width >> level, 1), or_default(filled->height >> level, 1),
                    tp_volume(or_default(filled->depth >> level, 1), filled->layers, faces)};
}

size_t tp_level_bytes(const tp_texture_desc *filled, size_t level) {
    const tp_format_info *format = tp_find_format(filled->format);
    Extent extent = tp_level_extent(filled, level);
    return row_bytes_for(format, extent.width) * rows_for(format, extent.height) * extent.slices;
}

size_t tp_volume(size_t a, size_t b, size_t c) {
    size_t product;
    if (__builtin_mul_overflow(a, b, &product) || __builtin_mul_overflow(product, c, &product))
        return SIZE_MAX;
    return product > PTRDIFF_MAX ? SIZE_MAX : product;
}
