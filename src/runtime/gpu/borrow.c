#include "borrow.h"

#include "arrays.h"
#include "context.h"
#include "sparse.h"

#include <stdlib.h>

static tp_shape shape_of(struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayCubemap)
        return flags & cudaArrayLayered ? TP_SHAPE_CUBEMAP_LAYERED : TP_SHAPE_CUBEMAP;
    if (flags & cudaArrayLayered) return extent.height ? TP_SHAPE_2D_LAYERED : TP_SHAPE_1D_LAYERED;
    if (extent.depth) return TP_SHAPE_3D;
    return extent.height ? TP_SHAPE_2D : TP_SHAPE_1D;
}

/* The runtime API has no name for most video formats, so the driver is asked. */
static tp_status refuse_format(cudaArray_t array) {
    CUDA_ARRAY3D_DESCRIPTOR found;
    TRY(tp_cuda(DRIVER(cuArray3DGetDescriptor, &found, (CUarray)array), "read the array's description"));
    return INVALID(
        "array has CUarray_format 0x%x, which is no tp_format. If it holds planar video, such as NV12 or "
        "P010, wrap each plane that cudaArrayGetPlane gives. Otherwise copy it to an array of plain "
        "channels.",
        (unsigned)found.Format);
}

static tp_status describe_array(cudaArray_t array, tp_texture *borrower) {
    tp_texture_desc *found = &borrower->desc;
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    unsigned flags;
    if (!succeeded(cudaArrayGetInfo(&channels, &extent, &flags, array)) ||
        !tp_format_of(&channels, &found->format, &borrower->storage->always_srgb))
        return refuse_format(array);
    found->shape = shape_of(extent, flags);
    found->width = extent.width;
    found->height = extent.height;
    found->writable = flags & cudaArraySurfaceLoadStore;
    found->gather = flags & cudaArrayTextureGather;
    borrower->storage->sparse = flags & cudaArraySparse;
    borrower->storage->deferred = flags & cudaArrayDeferredMapping;
    if (found->shape == TP_SHAPE_3D) found->depth = extent.depth;
    if (flags & cudaArrayLayered) found->layers = extent.depth / (flags & cudaArrayCubemap ? CUBE_FACES : 1);
    tp_fill_sizes(found);
    return TP_OK;
}

static tp_status borrow(tp_texture *borrower, cudaArray_t array, cudaMipmappedArray_t mipmapped,
                        size_t levels) {
    Storage *storage = borrower->storage;
    tp_texture_desc *found = &borrower->desc;
    if (mipmapped) TRY(tp_cuda(cudaGetMipmappedArrayLevel(&array, mipmapped, 0), "find level 0"));
    storage->mipmapped = mipmapped;
    storage->levels[0] = array;
    TRY(describe_array(array, borrower));

    /* CUDA has no call that counts levels: ask for each until it refuses. */
    while (mipmapped && found->levels != levels && found->levels < tp_possible_levels(found) &&
           succeeded(cudaGetMipmappedArrayLevel(&array, mipmapped, (unsigned)found->levels)))
        storage->levels[found->levels++] = array;
    if (storage->sparse) TRY(tp_gpu_check_mapped(borrower));
    return found->writable ? tp_gpu_create_surfaces(storage, found->levels) : TP_OK;
}

tp_status tp_gpu_borrow(tp_texture *borrower, struct cudaArray *array, struct cudaMipmappedArray *mipmapped,
                        const tp_texture_desc *asked) {
    Visit visit;
    TRY(tp_gpu_choose_context(asked, &borrower->context));
    TRY(tp_storage_new(&borrower->storage));
    TRY(tp_gpu_enter(&borrower->context, &visit));
    return tp_gpu_leave(&visit, borrow(borrower, array, mipmapped, asked->levels));
}

void tp_gpu_end_borrowing(tp_texture *borrower) {
    Visit visit;
    if (!borrower->storage || tp_gpu_enter(&borrower->context, &visit) != TP_OK) {
        free(borrower->storage);
        return;
    }
    tp_gpu_release(borrower->storage);
    tp_gpu_leave(&visit, TP_OK);
}
