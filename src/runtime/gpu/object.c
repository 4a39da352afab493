#include "object.h"

#include "driver.h"

#include <string.h>

/* CUDA has its normalized formats only in arrays. Integers of the same size read as the same floats. */
static struct cudaChannelFormatDesc in_place_channels(const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    struct cudaChannelFormatDesc channels;
    tp_channel_desc(desc->format, false, &channels);
    if (format->kind != TP_KIND_FLOAT && format->channel_bits)
        channels.f = is_signed(format) ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    return channels;
}

/* CUDA allows each format that is read as floats just one of the two modes. */
static enum cudaTextureReadMode read_mode(const tp_texture_desc *desc) {
    bool as_stored =
        tp_fetched_kind(desc) == tp_find_format(desc->format)->kind || desc->format == TP_FORMAT_UNORM10X3_2;
    return as_stored ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
}

static struct cudaResourceDesc resource_desc(const tp_texture *texture) {
    const tp_texture_desc *desc = &texture->desc;
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource); /* an initializer would clear only the union's first member */
    if (desc->shape == TP_SHAPE_BUFFER) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear.devPtr = (void *)desc->device_data;
        resource.res.linear.desc = in_place_channels(desc);
        resource.res.linear.sizeInBytes = tp_level_bytes(desc, 0);
    } else if (desc->shape == TP_SHAPE_PITCHED_2D) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D.devPtr = (void *)desc->device_data;
        resource.res.pitch2D.desc = in_place_channels(desc);
        resource.res.pitch2D.width = desc->width;
        resource.res.pitch2D.height = desc->height;
        resource.res.pitch2D.pitchInBytes = desc->pitch_bytes;
    } else if (desc->levels > 1) {
        resource.resType = cudaResourceTypeMipmappedArray;
        resource.res.mipmap.mipmap = texture->storage->mipmapped;
    } else {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = texture->storage->levels[0];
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
        .readMode = read_mode(desc),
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
        if (tp_fetched_kind(desc) == TP_KIND_FLOAT) {
            sampler.borderColor[channel] = (float)desc->border_color[channel];
        } else { /* CUDA takes an integer's bits in the float */
            uint32_t bits = (uint32_t)(int64_t)desc->border_color[channel];
            memcpy(&sampler.borderColor[channel], &bits, sizeof bits);
        }
    }
    return sampler;
}

tp_status tp_gpu_create_object(tp_texture *texture) {
    struct cudaResourceDesc resource = resource_desc(texture);
    struct cudaTextureDesc sampler = sampler_desc(&texture->desc);
    cudaTextureObject_t handle;
    TRY(tp_cuda(cudaCreateTextureObject(&handle, &resource, &sampler, NULL), "create the texture object"));
    texture->handle = handle;
    return TP_OK;
}
