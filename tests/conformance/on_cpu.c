/* The wrappers of host.h, on textures that are on_cpu. Those are never sparse, so a sparse fetch must report
 * that every texel is resident. */
#include "target.h"

#include <texprobe/runtime.h>

#include <stdio.h>
#include <stdlib.h>

const bool target_has_builtins = false;

static Arena arena;
static tp_texture *texture;

static void check(tp_status status) {
    if (status == TP_OK) return;
    fprintf(stderr, "conformance: %s\n", tp_last_error());
    exit(EXIT_FAILURE);
}

const char *target_open(void) {
    return NULL;
}

void target_close(void) {}

const char *target_name(void) {
    return "The software texture unit";
}

bool target_can_run(const Function *function) {
    (void)function;
    return true;
}

static tp_format format_of(Format wanted) {
    static const tp_kind kinds[] = {[CHANNEL_SIGNED] = TP_KIND_SIGNED,
                                    [CHANNEL_UNSIGNED] = TP_KIND_UNSIGNED,
                                    [CHANNEL_FLOAT] = TP_KIND_FLOAT,
                                    [CHANNEL_NORMALIZED] = TP_KIND_UNORM};
    for (tp_format found = TP_FORMAT_F32;; found++) {
        tp_format_info info;
        check(tp_format_describe(found, &info));
        if (info.kind == kinds[wanted.kind] && (int)info.channel_bits == wanted.bits &&
            (int)info.channels == wanted.channels)
            return found;
    }
}

static tp_texture_desc describe(const Setup *setup) {
    static const tp_shape constants[SHAPE_COUNT] = {TP_SHAPE_1D,
                                                    TP_SHAPE_2D,
                                                    TP_SHAPE_3D,
                                                    TP_SHAPE_CUBEMAP,
                                                    TP_SHAPE_1D_LAYERED,
                                                    TP_SHAPE_2D_LAYERED,
                                                    TP_SHAPE_CUBEMAP_LAYERED};
    const Image *image = &setup->image;
    const Shape *shape = image->shape;
    bool is_buffer = image->storage == STORAGE_BUFFER;
    size_t slices = (size_t)image->size[2];
    return (tp_texture_desc){.shape = is_buffer ? TP_SHAPE_BUFFER : constants[shape - shapes],
                             .format = format_of(image->format),
                             .width = (size_t)image->size[0],
                             .height = (size_t)image->size[1],
                             .depth = shape->axes == 3 ? slices : 0,
                             .layers = shape->is_layered ? slices / (shape->is_cube ? FACES : 1) : 0,
                             .levels = (size_t)image->levels,
                             .filter = setup->is_linear ? TP_FILTER_LINEAR : TP_FILTER_POINT,
                             .mipmap_filter = setup->blends_levels ? TP_FILTER_LINEAR : TP_FILTER_POINT,
                             .normalized_coords = image_is_normalized(image),
                             .writable = image->storage == STORAGE_SURFACE,
                             .gather = image->storage == STORAGE_GATHER,
                             .device_data =
                                 is_buffer ? arena_alloc(&arena, image_level_bytes(image, 0), 1) : NULL,
                             .on_cpu = true};
}

uint64_t target_bind(Setup *setup) {
    const Image *image = &setup->image;
    setup->image.is_sparse = false;
    tp_texture_desc desc = describe(setup);
    check(tp_texture_create(&desc, &texture));
    unsigned char *texels = arena_alloc(&arena, image_level_bytes(image, 0), 1);
    for (int level = 0; level < image->levels; level++) {
        int size[3] = {image_size(image, level, 0), image_size(image, level, 1), image_size(image, level, 2)};
        image_fill(image, (Texel){.level = level}, size, texels);
        check(tp_texture_upload(texture, &(tp_region){.level = (size_t)level}, texels, NULL));
    }
    return desc.writable ? tp_texture_surface(texture) : tp_texture_handle(texture);
}

void target_unbind(void) {
    tp_texture_destroy(texture);
    arena_free(&arena);
}

void target_upload(void *texels) {
    check(tp_texture_upload(texture, NULL, texels, NULL));
}

void target_download(void *texels) {
    check(tp_texture_download(texture, NULL, texels, NULL));
}

void target_launch(const Function *function, int variant, Call calls[POINTS]) {
    void (*kernel)(Call *, int) = (void (*)(Call *, int))function->kernel;
    for (int i = 0; i < POINTS; i++) kernel(&calls[i], variant);
}
