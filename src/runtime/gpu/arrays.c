#include "arrays.h"

#include "bounds.h"
#include "driver.h"

#include <stdlib.h>

/* A smaller array is copied in about the time that a launch takes. */
enum { LEAST_BYTES_FOR_KERNEL = 1 << 18 };

static bool needs_srgb_arrays(const tp_texture_desc *desc) {
    return desc->srgb && is_compressed(tp_find_format(desc->format));
}

tp_status tp_gpu_create_surfaces(Storage *storage, size_t levels) {
    for (size_t level = 0; level < levels; level++) {
        struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
        resource.res.array.array = storage->levels[level];
        cudaSurfaceObject_t surface;
        TRY(tp_cuda(cudaCreateSurfaceObject(&surface, &resource), "create the surface"));
        storage->surfaces[level] = surface;
    }
    return TP_OK;
}

/* Fast copies need a surface, so a large array gets one unasked if the device allows one of its size. */
static bool gets_surfaces(const tp_texture *texture) {
    tp_texture_desc desc = texture->desc;
    tp_limits limits;
    if (desc.writable) return true;
    if (is_compressed(tp_find_format(desc.format)) || tp_find_shape(desc.shape)->axes < 2 ||
        tp_level_bytes(&desc, 0) < LEAST_BYTES_FOR_KERNEL)
        return false;
    desc.writable = true;
    return tp_gpu_limits(texture->context.device, &desc, &limits) == TP_OK && desc.width <= limits.width &&
           desc.height <= limits.height && desc.depth <= limits.depth && desc.layers <= limits.layers;
}

static tp_status allocate_levels(Storage *storage, const tp_texture_desc *filled, bool surfaces) {
    /* CUDA tells the shapes apart by which sizes are zero. */
    const Shape *shape = tp_find_shape(filled->shape);
    Extent size = tp_level_extent(filled, 0);
    bool sliced = shape->axes == 3 || shape->layered || shape->cubemap;
    struct cudaExtent extent = {size.width, shape->axes > 1 ? size.height : 0, sliced ? size.slices : 0};
    unsigned flags = (shape->layered ? cudaArrayLayered : 0U) | (shape->cubemap ? cudaArrayCubemap : 0U) |
                     (surfaces ? cudaArraySurfaceLoadStore : 0U) |
                     (filled->gather ? cudaArrayTextureGather : 0U);
    struct cudaChannelFormatDesc channels;
    tp_channel_desc(filled->format, filled->srgb, &channels);

    cudaArray_t array = NULL;
    cudaError_t error = filled->levels == 1 ? cudaMalloc3DArray(&array, &channels, extent, flags)
                                            : cudaMallocMipmappedArray(&storage->mipmapped, &channels, extent,
                                                                       (unsigned)filled->levels, flags);
    if (!succeeded(error) && error == cudaErrorInvalidChannelDescriptor)
        return FAIL(TP_ERROR_LIMIT,
                    "format is %s, which libtexprobe's CUDA %d.%d or this driver does not have. Use "
                    "another format, or a newer CUDA.",
                    tp_find_format(filled->format)->name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    TRY(tp_cuda(error, "allocate the array"));
    storage->levels[0] = array;
    storage->owns_levels = true;
    storage->always_srgb = needs_srgb_arrays(filled);
    return TP_OK;
}

tp_status tp_gpu_allocate(const tp_texture *texture) {
    Storage *storage = texture->storage;
    if (tp_find_shape(texture->desc.shape)->in_place) return TP_OK;
    bool surfaces = gets_surfaces(texture);
    TRY(allocate_levels(storage, &texture->desc, surfaces));
    for (unsigned level = 0; storage->mipmapped && level < texture->desc.levels; level++) {
        cudaArray_t array;
        TRY(tp_cuda(cudaGetMipmappedArrayLevel(&array, storage->mipmapped, level), "find a level"));
        storage->levels[level] = array;
    }
    return surfaces ? tp_gpu_create_surfaces(storage, texture->desc.levels) : TP_OK;
}

bool tp_gpu_arrays_suit(const tp_texture *owner, const tp_texture_desc *wanted) {
    const tp_texture_desc *had = &owner->desc;
    return had->shape == wanted->shape && had->format == wanted->format && had->width == wanted->width &&
           had->height == wanted->height && had->depth == wanted->depth && had->layers == wanted->layers &&
           had->levels == wanted->levels && had->gather == wanted->gather &&
           (owner->storage->surfaces[0] || !wanted->writable) &&
           owner->storage->always_srgb == needs_srgb_arrays(wanted);
}

bool tp_gpu_free_arrays(Storage *storage) {
    if (!storage->owns_levels) return false;
    storage->owns_levels = false;
    return succeeded(storage->mipmapped ? cudaFreeMipmappedArray(storage->mipmapped)
                                        : cudaFreeArray(storage->levels[0]));
}

void tp_gpu_release(Storage *storage) {
    if (!storage || atomic_fetch_sub(&storage->references, 1) > 1) return;
    for (size_t level = 0; level < MAX_LEVELS; level++)
        if (storage->surfaces[level]) succeeded(cudaDestroySurfaceObject(storage->surfaces[level]));
    tp_gpu_free_arrays(storage);
    free(storage);
}
