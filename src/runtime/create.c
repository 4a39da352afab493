/* How textures begin and end. There are three ways to get one: allocating texels, viewing another texture's,
 * and wrapping the caller's array, which is a view of a texture that only borrows it. */
#include "backend.h"
#include "gpu/borrow.h"
#include "rules.h"
#include "sized.h"

#include <stdio.h>

static tp_status read_arguments(tp_texture_desc *desc, const tp_texture_desc *theirs, size_t desc_bytes,
                                tp_texture **result) {
    if (!result) return INVALID("texture is NULL. Pass the address of a tp_texture pointer.");
    *result = NULL;
    return tp_read_sized("desc", desc, sizeof *desc, theirs, desc_bytes);
}

static tp_status check_with_limits(const tp_texture_desc *desc) {
    tp_limits limits;
    TRY(tp_check_rules(desc, NULL)); /* first, so that a mistake is found on a machine without a GPU too */
    TRY(backend_for(desc)->limits(desc, &limits));
    return tp_check_rules(desc, &limits);
}

/* The CPU is always at hand, so its own rules and limits are among those that need no GPU. */
static tp_status check(const tp_texture_desc *theirs, size_t desc_bytes) {
    tp_texture_desc desc;
    TRY(tp_read_sized("desc", &desc, sizeof desc, theirs, desc_bytes));
    return desc.on_cpu ? check_with_limits(&desc) : tp_check_rules(&desc, NULL);
}

tp_status tp_texture_check_sized(const tp_texture_desc *desc, size_t desc_bytes) {
    return tp_report("tp_texture_check", check(desc, desc_bytes));
}

static tp_status find_limits(const tp_texture_desc *theirs, size_t desc_bytes, tp_limits *limits,
                             size_t limits_bytes) {
    tp_texture_desc desc;
    tp_limits found;
    TRY(tp_read_sized("desc", &desc, sizeof desc, theirs, desc_bytes));
    TRY(tp_check_enums(&desc));
    TRY(backend_for(&desc)->limits(&desc, &found));
    return tp_write_sized("limits", limits, limits_bytes, &found, sizeof found);
}

tp_status tp_texture_limits_sized(const tp_texture_desc *desc, size_t desc_bytes, tp_limits *limits,
                                  size_t limits_bytes) {
    return tp_report("tp_texture_limits", find_limits(desc, desc_bytes, limits, limits_bytes));
}

/* Hands `status` on, and keeps the texture only if that is TP_OK. */
static tp_status keep_if(tp_status status, tp_texture **texture) {
    if (status == TP_OK) return status;
    tp_texture_destroy(*texture);
    *texture = NULL;
    return status;
}

static tp_status load_data(const tp_texture *texture, const tp_texture_desc *asked, Queue queue) {
    const Backend *backend = backend_for(asked);
    CopyJob job;
    TRY(tp_plan_copy(&texture->desc, (tp_region){.pitch_bytes = asked->pitch_bytes}, (void *)asked->data,
                     true, &job));
    TRY(backend->copy(texture, &job, queue));
    return asked->build_mipmaps ? backend->build_mipmaps(texture, queue) : TP_OK;
}

static tp_status create(const tp_texture_desc *theirs, size_t desc_bytes, bool wait, tp_texture **result) {
    tp_texture_desc desc;
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    TRY(check_with_limits(&desc));
    tp_fill_sizes(&desc);

    Queue queue = {desc.stream, wait};
    TRY(tp_texture_new(&desc, result));
    TRY(keep_if(backend_for(&desc)->create(*result, &desc, queue), result));
    return desc.data ? keep_if(load_data(*result, &desc, queue), result) : TP_OK;
}

tp_status tp_texture_create_sized(const tp_texture_desc *desc, size_t desc_bytes, tp_texture **texture) {
    return tp_report("tp_texture_create", create(desc, desc_bytes, true, texture));
}

tp_status tp_texture_create_async_sized(const tp_texture_desc *desc, size_t desc_bytes,
                                        tp_texture **texture) {
    return tp_report("tp_texture_create_async", create(desc, desc_bytes, false, texture));
}

/* Gives `desc` the texels of another texture. What it already says about them must agree. */
static tp_status adopt_texels(tp_texture_desc *desc, const tp_texture *texels) {
    const tp_texture_desc *existing = &texels->desc;
    const char *way_out = desc->strict ? "Pass texels of that kind, or clear strict." : "Leave it 0.";
    TRY(tp_check_enums(desc));
    if (desc->data || desc->build_mipmaps)
        return INVALID(
            "%s is set, and the texels exist already. Clear it, and call tp_texture_%s afterwards.",
            desc->data ? "data" : "build_mipmaps", desc->data ? "upload" : "build_mipmaps");
    if ((desc->shape || desc->strict) && desc->shape != existing->shape)
        return INVALID("shape is %s, and the texels are %s. %s", tp_find_shape(desc->shape)->name,
                       tp_find_shape(existing->shape)->name, way_out);
    if ((desc->format || desc->strict) && desc->format != existing->format)
        return INVALID("format is %s, and the texels are %s. %s", tp_find_format(desc->format)->name,
                       tp_find_format(existing->format)->name, way_out);
    if (desc->device_data && desc->device_data != existing->device_data)
        return INVALID("device_data is %p, which is not where the texels are. Leave it NULL.",
                       desc->device_data);
    if (desc->on_cpu && !existing->on_cpu)
        return INVALID(
            "on_cpu is set, and the texels are on a GPU. Download them, and create a texture from that.");
    if (desc->has_device && desc->device != tp_texture_device(texels))
        return INVALID("device is %d, which is not where the texels are. Clear it and has_device.",
                       desc->device);
    desc->on_cpu = existing->on_cpu;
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
    ADOPT(gather);
    desc->read_only |= existing->read_only;
    if (!desc->read_only) {
        ADOPT(writable);
    }
#undef ADOPT
    desc->srgb |= texels->storage->always_srgb;
    return tp_check_rules(desc, NULL);
}

static tp_status share_texels(const tp_texture *source, tp_texture_desc *desc, tp_texture **result) {
    TRY(adopt_texels(desc, source));
    TRY(tp_texture_new(desc, result));
    (*result)->context = source->context;
    (*result)->storage = source->storage;
    atomic_fetch_add(&source->storage->references, 1);
    return keep_if(backend_for(desc)->view(*result), result);
}

static tp_status view(const tp_texture *source, const tp_texture_desc *theirs, size_t desc_bytes,
                      tp_texture **result) {
    tp_texture_desc desc;
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    if (!source) return INVALID("source is NULL. Pass the texture whose texels are to be shared.");
    return share_texels(source, &desc, result);
}

tp_status tp_texture_view_sized(const tp_texture *source, const tp_texture_desc *desc, size_t desc_bytes,
                                tp_texture **texture) {
    return tp_report("tp_texture_view", view(source, desc, desc_bytes, texture));
}

static tp_status wrap(struct cudaArray *array, struct cudaMipmappedArray *mipmapped,
                      const tp_texture_desc *theirs, size_t desc_bytes, tp_texture **result) {
    tp_texture_desc desc;
    tp_texture borrower = {0};
    TRY(read_arguments(&desc, theirs, desc_bytes, result));
    if (!array && !mipmapped)
        return INVALID("array is NULL. Pass an array, or have tp_texture_create allocate one.");
    TRY(tp_check_enums(&desc));
    if (desc.on_cpu)
        return INVALID("on_cpu is set, and a CUDA array is on a GPU. Clear it, or use tp_texture_create.");
    tp_status status = tp_gpu_borrow(&borrower, array, mipmapped, &desc);
    if (status == TP_OK) status = share_texels(&borrower, &desc, result);
    tp_gpu_end_borrowing(&borrower);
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

/* An error here means that the context is gone, and its objects with it. Nobody hears of it, so it must not
 * replace the message of an earlier failure, whose clean-up this may be. */
static void end_quietly(tp_texture *texture, Ending ending) {
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", tp_last_error());
    (void)backend_for(&texture->desc)->destroy(texture, ending, NULL);
    tp_set_last_error(message);
}

void tp_texture_destroy(tp_texture *texture) {
    if (texture) end_quietly(texture, END_NOW);
}

tp_status tp_texture_destroy_async(tp_texture *texture, tp_stream stream) {
    if (!texture) return TP_OK;
    return tp_report("tp_texture_destroy_async",
                     backend_for(&texture->desc)->destroy(texture, END_AFTER_STREAM, stream));
}

void tp_texture_destroy_later(tp_texture *texture, void (*done)(void *argument), void *argument) {
    if (!texture) {
        if (done) done(argument);
        return;
    }
    texture->retirement = (Retirement){.done = done, .argument = argument};
    end_quietly(texture, END_LATER);
}
