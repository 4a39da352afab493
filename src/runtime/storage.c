#include "storage.h"

#include "error.h"

#include <stdlib.h>

tp_status tp_storage_new(int device, Storage **storage) {
    *storage = calloc(1, sizeof **storage);
    if (!*storage) return FAIL(TP_ERROR_OUT_OF_MEMORY, "the host is out of memory.");
    atomic_init(&(*storage)->references, 1);
    (*storage)->device = device;
    return TP_OK;
}

static tp_status create_surfaces(Storage *storage, const tp_texture_desc *filled) {
    for (size_t level = 0; filled->writable && level < filled->levels; level++) {
        struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
        resource.res.array.array = storage->arrays[level];
        cudaSurfaceObject_t surface;
        TRY(tp_cuda(cudaCreateSurfaceObject(&surface, &resource), "create the surface"));
        storage->surfaces[level] = surface;
    }
    return TP_OK;
}

tp_status tp_storage_allocate(Storage *storage, const tp_texture_desc *filled) {
    const Shape *shape = tp_find_shape(filled->shape);
    if (shape->in_place) return TP_OK;

    /* CUDA tells the shapes apart by which sizes are zero. */
    Extent size = tp_level_extent(filled, 0);
    bool sliced = shape->axes == 3 || shape->layered || shape->cubemap;
    struct cudaExtent extent = {size.width, shape->axes > 1 ? size.height : 0, sliced ? size.slices : 0};
    struct cudaChannelFormatDesc channels = tp_channel_desc(filled->format);
    unsigned flags = (shape->layered ? cudaArrayLayered : 0U) | (shape->cubemap ? cudaArrayCubemap : 0U) |
                     (filled->writable ? cudaArraySurfaceLoadStore : 0U) |
                     (filled->gather ? cudaArrayTextureGather : 0U);
    if (filled->levels == 1) {
        TRY(tp_cuda(cudaMalloc3DArray(&storage->arrays[0], &channels, extent, flags), "allocate the array"));
    } else {
        TRY(tp_cuda(
            cudaMallocMipmappedArray(&storage->mipmapped, &channels, extent, (unsigned)filled->levels, flags),
            "allocate the mipmapped array"));
    }
    storage->owns_arrays = true;
    for (unsigned level = 0; storage->mipmapped && level < filled->levels; level++)
        TRY(tp_cuda(cudaGetMipmappedArrayLevel(&storage->arrays[level], storage->mipmapped, level),
                    "find a level"));
    return create_surfaces(storage, filled);
}

static tp_status format_of(struct cudaChannelFormatDesc given, tp_format *format) {
    for (int i = 0; i < FORMAT_COUNT; i++) {
        *format = (tp_format)i;
        struct cudaChannelFormatDesc ours = tp_channel_desc(*format);
        if (ours.f == given.f && ours.x == given.x && ours.y == given.y && ours.z == given.z &&
            ours.w == given.w)
            return TP_OK;
    }
    return INVALID(
        "array has channels of kind %d with %d, %d, %d and %d bits, which is no tp_format. Allocate it "
        "with signed, unsigned or float channels.",
        (int)given.f, given.x, given.y, given.z, given.w);
}

static tp_shape shape_of(struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayCubemap)
        return flags & cudaArrayLayered ? TP_SHAPE_CUBEMAP_LAYERED : TP_SHAPE_CUBEMAP;
    if (flags & cudaArrayLayered) return extent.height ? TP_SHAPE_2D_LAYERED : TP_SHAPE_1D_LAYERED;
    if (extent.depth) return TP_SHAPE_3D;
    return extent.height ? TP_SHAPE_2D : TP_SHAPE_1D;
}

static tp_status describe_array(cudaArray_t array, tp_texture_desc *found) {
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    unsigned flags;
    TRY(tp_cuda(cudaArrayGetInfo(&channels, &extent, &flags, array), "read the array's description"));
    *found = (tp_texture_desc){.shape = shape_of(extent, flags),
                               .width = extent.width,
                               .height = extent.height,
                               .writable = flags & cudaArraySurfaceLoadStore,
                               .gather = flags & cudaArrayTextureGather};
    if (found->shape == TP_SHAPE_3D) found->depth = extent.depth;
    if (flags & cudaArrayLayered) found->layers = extent.depth / (flags & cudaArrayCubemap ? CUBE_FACES : 1);
    tp_fill_sizes(found);
    return format_of(channels, &found->format);
}

tp_status tp_storage_borrow(Storage *storage, cudaArray_t array, cudaMipmappedArray_t mipmapped,
                            size_t levels, tp_texture_desc *found) {
    if (mipmapped) TRY(tp_cuda(cudaGetMipmappedArrayLevel(&array, mipmapped, 0), "find level 0"));
    storage->mipmapped = mipmapped;
    storage->arrays[0] = array;
    TRY(describe_array(array, found));

    /* CUDA has no call that counts levels: ask for each until it refuses. */
    while (mipmapped && found->levels != levels && found->levels < tp_possible_levels(found)) {
        if (cudaGetMipmappedArrayLevel(&array, mipmapped, (unsigned)found->levels) != cudaSuccess) {
            (void)cudaGetLastError();
            break;
        }
        storage->arrays[found->levels++] = array;
    }
    return create_surfaces(storage, found);
}

void tp_storage_release(Storage *storage) {
    if (atomic_fetch_sub(&storage->references, 1) > 1) return;
    for (size_t level = 0; level < MAX_LEVELS; level++)
        if (storage->surfaces[level]) cudaDestroySurfaceObject(storage->surfaces[level]);
    if (storage->owns_arrays && storage->mipmapped) cudaFreeMipmappedArray(storage->mipmapped);
    if (storage->owns_arrays && !storage->mipmapped) cudaFreeArray(storage->arrays[0]);
    free(storage);
}
