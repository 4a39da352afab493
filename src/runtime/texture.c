#include "texture.h"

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

tp_status tp_texture_new(Storage *storage, const tp_texture_desc *filled, tp_texture **result) {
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
