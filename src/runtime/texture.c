#include "texture.h"

#include "sized.h"

#include <stdlib.h>

tp_status tp_texture_new(const tp_texture_desc *filled, tp_texture **texture) {
    *texture = calloc(1, sizeof **texture);
    if (!*texture) return OUT_OF_HOST_MEMORY();
    tp_texture_desc *desc = &(*texture)->desc;
    *desc = *filled;
    desc->data = desc->stream = NULL;
    desc->build_mipmaps = desc->strict = desc->has_device = false;
    desc->device = 0;
    size_t row_bytes = row_bytes_for(tp_find_format(desc->format), desc->width);
    desc->pitch_bytes = desc->shape == TP_SHAPE_PITCHED_2D ? or_default(desc->pitch_bytes, row_bytes) : 0;
    return TP_OK;
}

tp_status tp_storage_new(Storage **storage) {
    *storage = calloc(1, sizeof **storage);
    if (!*storage) return OUT_OF_HOST_MEMORY();
    atomic_init(&(*storage)->references, 1);
    return TP_OK;
}

void tp_texture_free(tp_texture *texture) {
    Retirement retirement = texture->retirement;
    free(texture);
    if (retirement.done) retirement.done(retirement.argument);
}

static bool has_level(const tp_texture *texture, size_t level) {
    return texture && level < texture->desc.levels;
}

unsigned long long tp_texture_handle(const tp_texture *texture) {
    return texture ? texture->handle : 0;
}

unsigned long long tp_texture_surface(const tp_texture *texture) {
    return tp_texture_level_surface(texture, 0);
}

unsigned long long tp_texture_level_surface(const tp_texture *texture, size_t level) {
    return has_level(texture, level) && texture->desc.writable ? texture->storage->surfaces[level] : 0;
}

struct cudaArray *tp_texture_array(const tp_texture *texture) {
    return tp_texture_level_array(texture, 0);
}

struct cudaArray *tp_texture_level_array(const tp_texture *texture, size_t level) {
    return has_level(texture, level) && !texture->desc.on_cpu ? texture->storage->levels[level] : NULL;
}

struct cudaMipmappedArray *tp_texture_mipmapped_array(const tp_texture *texture) {
    return texture ? texture->storage->mipmapped : NULL;
}

size_t tp_texture_level_bytes(const tp_texture *texture, size_t level) {
    return has_level(texture, level) ? tp_level_bytes(&texture->desc, level) : 0;
}

int tp_texture_device(const tp_texture *texture) {
    return texture && !texture->desc.on_cpu ? texture->context.device : -1;
}

struct CUctx_st *tp_texture_context(const tp_texture *texture) {
    return texture ? texture->context.handle : NULL;
}

tp_status tp_texture_describe_sized(const tp_texture *texture, tp_texture_desc *desc, size_t desc_bytes) {
    tp_status status = check_texture(texture);
    if (status == TP_OK)
        status = tp_write_sized("desc", desc, desc_bytes, &texture->desc, sizeof texture->desc);
    return tp_report("tp_texture_describe", status);
}
