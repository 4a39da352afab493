/* The three ways to get a texture: allocating texels, viewing another texture's, and wrapping the caller's
 * array. Creating may fill the texels, so this file stands above copy.c and mipmap.c, and they above
 * texture.c. */
#include "copy.h"
#include "gpu.h"
#include "mipmap.h"
#include "rules.h"
#include "sized.h"
#include "texture.h"

static tp_status read_arguments(tp_texture_desc *desc, const tp_texture_desc *theirs, size_t desc_bytes,
                                tp_texture **result) {
    if (!result) return INVALID("texture is NULL. Pass the address of a tp_texture pointer.");
    *result = NULL;
    return tp_read_sized("desc", desc, sizeof *desc, theirs, desc_bytes);
}

static tp_status load_data(tp_texture *texture, const tp_texture_desc *desc) {
    tp_region whole = {.pitch_bytes = desc->pitch_bytes};
    TRY(tp_copy_region(texture, &whole, (void *)desc->data, COPY_TO_TEXTURE, desc->stream));
    if (desc->build_mipmaps) TRY(tp_queue_mipmaps(texture, desc->stream));
    return tp_cuda(cudaStreamSynchronize(desc->stream), "finish copying data");
}

static tp_status create(const tp_texture_desc *theirs, size_t desc_bytes, tp_texture **result) {
    tp_texture_desc desc;
    tp_limits limits;
    int device;
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    TRY(tp_check_rules(&desc, NULL)); /* first, so that a mistake is found on a machine without a GPU too */
    TRY(tp_current_device(&device));
    TRY(tp_device_limits(device, &desc, &limits));
    TRY(tp_check_rules(&desc, &limits));
    if (desc.device_data) TRY(tp_check_device_pointer(device, "device_data", desc.device_data));
    tp_fill_sizes(&desc);

    Storage *storage;
    TRY(tp_storage_new(device, &storage));
    tp_status status = tp_storage_allocate(storage, &desc);
    if (status == TP_OK) status = tp_texture_new(storage, &desc, result);
    tp_storage_release(storage);
    if (status == TP_OK && desc.data) status = load_data(*result, &desc);
    if (status != TP_OK) {
        tp_texture_destroy(*result);
        *result = NULL;
    }
    return status;
}

tp_status tp_texture_create_sized(const tp_texture_desc *desc, size_t desc_bytes, tp_texture **texture) {
    return tp_report("tp_texture_create", create(desc, desc_bytes, texture));
}

/* Gives `desc` the texels of `existing`. What it already says about them must agree. */
static tp_status adopt_texels(tp_texture_desc *desc, const tp_texture_desc *existing) {
    TRY(tp_check_enums(desc));
    if (desc->data || desc->build_mipmaps)
        return INVALID(
            "%s is set, and the texels exist already. Clear it, and call tp_texture_%s afterwards.",
            desc->data ? "data" : "build_mipmaps", desc->data ? "upload" : "build_mipmaps");
    if (desc->shape && desc->shape != existing->shape)
        return INVALID("shape is %s, and the texels are %s. Leave it 0.", tp_find_shape(desc->shape)->name,
                       tp_find_shape(existing->shape)->name);
    if (desc->format && desc->format != existing->format)
        return INVALID("format is %s, and the texels are %s. Leave it 0.", tp_find_format(desc->format)->name,
                       tp_find_format(existing->format)->name);
    if (desc->device_data && desc->device_data != existing->device_data)
        return INVALID("device_data is %p, which is not where the texels are. Leave it NULL.",
                       desc->device_data);
    desc->shape = existing->shape;
    desc->format = existing->format;
    desc->device_data = existing->device_data;

#define ADOPT(field)                                                                                         \
    if (desc->field && desc->field != existing->field)                                                       \
        return INVALID(                                                                                      \
            #field " is %zu, and the texels were allocated with %zu. Leave it 0, or create a new texture.",  \
            (size_t)desc->field, (size_t)existing->field);                                                   \
    desc->field = existing->field
    ADOPT(width);
    ADOPT(height);
    ADOPT(depth);
    ADOPT(layers);
    ADOPT(levels);
    ADOPT(pitch_bytes);
    ADOPT(writable);
    ADOPT(gather);
#undef ADOPT
    return tp_check_rules(desc, NULL);
}

static tp_status view(const tp_texture *source, const tp_texture_desc *theirs, size_t desc_bytes,
                      tp_texture **result) {
    tp_texture_desc desc;
    int previous;
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    if (!source) return INVALID("source is NULL. Pass the texture whose texels are to be shared.");
    TRY(adopt_texels(&desc, &source->desc));
    TRY(tp_enter_device(source->storage->device, &previous));
    tp_status status =
        tp_leave_device(source->storage->device, previous, tp_texture_new(source->storage, &desc, result));
    if (status != TP_OK) {
        tp_texture_destroy(*result);
        *result = NULL;
    }
    return status;
}

tp_status tp_texture_view_sized(const tp_texture *source, const tp_texture_desc *desc, size_t desc_bytes,
                                tp_texture **texture) {
    return tp_report("tp_texture_view", view(source, desc, desc_bytes, texture));
}

static tp_status wrap(cudaArray_t array, cudaMipmappedArray_t mipmapped, const tp_texture_desc *theirs,
                      size_t desc_bytes, tp_texture **result) {
    tp_texture_desc desc, found;
    int device;
    Storage *storage;
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    if (!array && !mipmapped)
        return INVALID("array is NULL. Pass an array, or have tp_texture_create allocate one.");
    TRY(tp_current_device(&device));
    TRY(tp_storage_new(device, &storage));
    tp_status status = tp_storage_borrow(storage, array, mipmapped, desc.levels, &found);
    if (status == TP_OK) status = adopt_texels(&desc, &found);
    if (status == TP_OK) status = tp_texture_new(storage, &desc, result);
    tp_storage_release(storage);
    return status;
}

tp_status tp_texture_wrap_sized(struct cudaArray *array, const tp_texture_desc *desc, size_t desc_bytes,
                                tp_texture **texture) {
    return tp_report("tp_texture_wrap", wrap(array, NULL, desc, desc_bytes, texture));
}

tp_status tp_texture_wrap_mipmapped_sized(struct cudaMipmappedArray *array, const tp_texture_desc *desc,
                                          size_t desc_bytes, tp_texture **texture) {
    return tp_report("tp_texture_wrap_mipmapped", wrap(NULL, array, desc, desc_bytes, texture));
}
