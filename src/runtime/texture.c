#include "texture.h"

#include "copy.h"
#include "gpu.h"
#include "mipmap.h"
#include "rules.h"
#include "sized.h"

#include <stdlib.h>
#include <string.h>

static struct cudaResourceDesc resource_desc(const tp_texture *texture) {
    const tp_texture_desc *desc = &texture->desc;
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource); /* an initializer would clear only the union's first member */
    if (desc->shape == TP_SHAPE_BUFFER) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear.devPtr = (void *)desc->device_data;
        resource.res.linear.desc = tp_channel_desc(desc->format);
        resource.res.linear.sizeInBytes = tp_texture_level_bytes(texture, 0);
    } else if (desc->shape == TP_SHAPE_PITCHED_2D) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D.devPtr = (void *)desc->device_data;
        resource.res.pitch2D.desc = tp_channel_desc(desc->format);
        resource.res.pitch2D.width = desc->width;
        resource.res.pitch2D.height = desc->height;
        resource.res.pitch2D.pitchInBytes = desc->pitch_bytes;
    } else if (desc->levels > 1) {
        resource.resType = cudaResourceTypeMipmappedArray;
        resource.res.mipmap.mipmap = texture->storage->mipmapped;
    } else {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = texture->storage->arrays[0];
    }
    return resource;
}

static enum cudaTextureFilterMode filter_mode(tp_filter filter) {
    return filter == TP_FILTER_LINEAR ? cudaFilterModeLinear : cudaFilterModePoint;
}

static struct cudaTextureDesc sampler_desc(const tp_texture_desc *desc) {
    static const enum cudaTextureAddressMode modes[] = {[TP_ADDRESS_CLAMP] = cudaAddressModeClamp,
                                                        [TP_ADDRESS_WRAP] = cudaAddressModeWrap,
                                                        [TP_ADDRESS_MIRROR] = cudaAddressModeMirror,
                                                        [TP_ADDRESS_BORDER] = cudaAddressModeBorder};
    float last_level = (float)(desc->levels - 1);
    struct cudaTextureDesc sampler = {
        .filterMode = filter_mode(desc->filter),
        .readMode = desc->normalized_values ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .sRGB = desc->srgb,
        .normalizedCoords = tp_has_normalized_coords(desc),
        .maxAnisotropy = desc->max_anisotropy,
        .mipmapFilterMode = filter_mode(desc->mipmap_filter),
        .mipmapLevelBias = desc->lod_bias,
        .minMipmapLevelClamp = desc->min_lod,
        .maxMipmapLevelClamp = desc->max_lod > 0 && desc->max_lod < last_level ? desc->max_lod : last_level,
        /* The optimization would snap a level of detail near a whole number to that level. */
        .disableTrilinearOptimization = 1,
        .seamlessCubemap = desc->seamless,
    };
    /* A 1D texture is read as the edge of a 2D one, so a border along y would be blended into every value. */
    for (int axis = 0; axis < 3; axis++)
        sampler.addressMode[axis] =
            modes[axis < tp_find_shape(desc->shape)->axes ? desc->address[axis] : TP_ADDRESS_CLAMP];
    for (size_t channel = 0; channel < tp_format_channels(desc->format); channel++) {
        if (tp_fetched_kind(desc) == cudaChannelFormatKindFloat) {
            sampler.borderColor[channel] = (float)desc->border_color[channel];
        } else { /* CUDA takes an integer's bits in the float */
            uint32_t bits = (uint32_t)(int64_t)desc->border_color[channel];
            memcpy(&sampler.borderColor[channel], &bits, sizeof bits);
        }
    }
    return sampler;
}

/* Adds a reference to `storage`, whose device is current. */
static tp_status new_texture(Storage *storage, const tp_texture_desc *filled, tp_texture **result) {
    tp_texture texture = {.desc = *filled, .storage = storage};
    texture.desc.data = NULL;
    texture.desc.stream = NULL;
    texture.desc.build_mipmaps = false;
    texture.desc.pitch_bytes =
        filled->shape == TP_SHAPE_PITCHED_2D
            ? or_default(filled->pitch_bytes, filled->width * tp_format_bytes(filled->format))
            : 0;
    struct cudaResourceDesc resource = resource_desc(&texture);
    struct cudaTextureDesc sampler = sampler_desc(filled);
    TRY(tp_cuda(cudaCreateTextureObject(&texture.handle, &resource, &sampler, NULL),
                "create the texture object"));
    *result = malloc(sizeof **result);
    if (!*result) {
        cudaDestroyTextureObject(texture.handle);
        return FAIL(TP_ERROR_OUT_OF_MEMORY, "the host is out of memory.");
    }
    **result = texture;
    atomic_fetch_add(&storage->references, 1);
    return TP_OK;
}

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
    if (status == TP_OK) status = new_texture(storage, &desc, result);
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
        tp_leave_device(source->storage->device, previous, new_texture(source->storage, &desc, result));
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
    if (status == TP_OK) status = new_texture(storage, &desc, result);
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

void tp_texture_destroy(tp_texture *texture) {
    if (!texture) return;
    /* Errors are dropped: they mean that the context is gone, and its objects with it. */
    int device = texture->storage->device, previous = device;
    cudaGetDevice(&previous);
    if (previous != device) cudaSetDevice(device);
    cudaDeviceSynchronize(); /* cudaDestroyTextureObject does not wait for the kernels that use the object */
    cudaDestroyTextureObject(texture->handle);
    tp_storage_release(texture->storage);
    if (previous != device) cudaSetDevice(previous);
    free(texture);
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
    return has_level(texture, level) ? texture->storage->surfaces[level] : 0;
}

struct cudaArray *tp_texture_array(const tp_texture *texture) {
    return tp_texture_level_array(texture, 0);
}

struct cudaArray *tp_texture_level_array(const tp_texture *texture, size_t level) {
    return has_level(texture, level) ? texture->storage->arrays[level] : NULL;
}

struct cudaMipmappedArray *tp_texture_mipmapped_array(const tp_texture *texture) {
    return texture ? texture->storage->mipmapped : NULL;
}

size_t tp_texture_level_bytes(const tp_texture *texture, size_t level) {
    if (!has_level(texture, level)) return 0;
    Extent extent = tp_level_extent(&texture->desc, level);
    return extent.width * extent.height * extent.slices * tp_format_bytes(texture->desc.format);
}

int tp_texture_device(const tp_texture *texture) {
    return texture ? texture->storage->device : -1;
}

tp_status tp_texture_describe_sized(const tp_texture *texture, tp_texture_desc *desc, size_t desc_bytes) {
    tp_status status = check_texture(texture);
    if (status == TP_OK)
        status = tp_write_sized("desc", desc, desc_bytes, &texture->desc, sizeof texture->desc);
    return tp_report("tp_texture_describe", status);
}
