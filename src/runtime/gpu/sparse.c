#include "sparse.h"

#include "driver.h"
#include "kernels.h"
#include "object.h"
#include "retired.h"

static cudaError_t search_on(const tp_texture *reader, int *on_device, int *found, tp_stream stream) {
    const tp_texture_desc *desc = &reader->desc;
    cudaError_t error = cudaMemsetAsync(on_device, 0, sizeof *on_device, stream);
    for (size_t level = 0; error == cudaSuccess && level < desc->levels; level++)
        error = tp_launch_find_resident(reader->handle, desc->shape, level, tp_level_extent(desc, level),
                                        on_device, stream);
    if (error == cudaSuccess)
        error = cudaMemcpyAsync(found, on_device, sizeof *found, cudaMemcpyDeviceToHost, stream);
    return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
}

/* On a stream of our own, which nobody can be capturing. */
static cudaError_t search(const tp_texture *reader, int *found) {
    tp_stream stream = NULL;
    void *on_device = NULL;
    cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (error == cudaSuccess) error = cudaMalloc(&on_device, sizeof *found);
    if (error == cudaSuccess) error = search_on(reader, on_device, found, stream);
    cudaFree(on_device);
    if (stream) cudaStreamDestroy(stream);
    return error;
}

tp_status tp_gpu_check_mapped(const tp_texture *borrower) {
    const Shape *shape = tp_find_shape(borrower->desc.shape);
    if (shape->axes < 2 || shape->cubemap) return TP_OK; /* no fetch reports their residency */
    tp_texture reader = {.desc = borrower->desc, .storage = borrower->storage};
    reader.desc.normalized_coords = true;
    reader.desc.srgb = borrower->storage->always_srgb;
    int found = 0;
    tp_gpu_trim(&borrower->context, NULL); /* for its wait: the mapping may be queued on any stream */
    TRY(tp_gpu_create_object(&reader));
    cudaError_t error = search(&reader, &found);
    cudaDestroyTextureObject(reader.handle);
    TRY(tp_cuda(error, "look for the sparse array's memory"));
    if (found) return TP_OK;
    return INVALID(
        "array is sparse and none of its tiles is mapped, so it would read as zeros and lose what is "
        "uploaded. Map tiles with cuMemMapArrayAsync first.");
}
