/* Levels are reduced in plain device memory and copied into the array. That works for every shape, and for a
 * borrowed array that has no surface. */
#include "mipmap.h"

#include "copy.h"
#include "gpu.h"
#include "kernels.h"
#include "texture.h"

/* `scratch` holds levels 0 and 1; later levels take turns in the same two places. */
static tp_status reduce_levels(const tp_texture *texture, char *scratch, tp_stream stream) {
    const tp_texture_desc *desc = &texture->desc;
    const Format *format = tp_find_format(desc->format);
    char *places[] = {scratch, scratch + tp_texture_level_bytes(texture, 0)};
    TRY(tp_copy_region(texture, &(tp_region){0}, scratch, COPY_FROM_TEXTURE, stream));
    for (size_t level = 1; level < desc->levels; level++) {
        ReduceJob job = {.from = places[(level - 1) % 2],
                         .to = places[level % 2],
                         .from_extent = tp_level_extent(desc, level - 1),
                         .to_extent = tp_level_extent(desc, level),
                         .channels = format->channels,
                         .srgb = desc->srgb};
        TRY(tp_cuda(tp_launch_reduce(format, &job, stream), "reduce a level"));
        TRY(tp_copy_region(texture, &(tp_region){.level = level}, job.to, COPY_TO_TEXTURE, stream));
    }
    return TP_OK;
}

tp_status tp_queue_mipmaps(const tp_texture *texture, tp_stream stream) {
    if (texture->desc.levels == 1) return TP_OK;
    int pooled = 0; /* without a pool, freeing the scratch memory waits for the device */
    TRY(tp_cuda(cudaDeviceGetAttribute(&pooled, cudaDevAttrMemoryPoolsSupported, texture->storage->device),
                "read the device's features"));
    void *scratch;
    size_t bytes = tp_texture_level_bytes(texture, 0) + tp_texture_level_bytes(texture, 1);
    TRY(tp_cuda(pooled ? cudaMallocAsync(&scratch, bytes, stream) : cudaMalloc(&scratch, bytes),
                "allocate scratch memory for the levels"));
    tp_status status = reduce_levels(texture, scratch, stream);
    cudaError_t freed = pooled ? cudaFreeAsync(scratch, stream) : cudaFree(scratch);
    return status == TP_OK ? tp_cuda(freed, "free the scratch memory") : status;
}

static tp_status build_mipmaps(const tp_texture *texture, tp_stream stream) {
    int previous;
    TRY(check_texture(texture));
    TRY(tp_enter_device(texture->storage->device, &previous));
    tp_status status = tp_queue_mipmaps(texture, stream);
    if (status == TP_OK && !stream) status = tp_cuda(cudaStreamSynchronize(NULL), "finish the levels");
    return tp_leave_device(texture->storage->device, previous, status);
}

tp_status tp_texture_build_mipmaps(tp_texture *texture, tp_stream stream) {
    return tp_report("tp_texture_build_mipmaps", build_mipmaps(texture, stream));
}
