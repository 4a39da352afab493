#include "transfer.h"

#include "driver.h"
#include "kernels.h"
#include "pointer.h"

static tp_status copy_in_place(const tp_texture *texture, const CopyJob *job, tp_stream stream) {
    const tp_texture_desc *desc = &texture->desc;
    if (job->upload)
        TRY(tp_gpu_check_pointer(texture->context.device, stream, "device_data", desc->device_data, true));
    void *texels = (char *)desc->device_data + job->row * desc->pitch_bytes + job->x_bytes;
    void *to = job->upload ? texels : job->data, *from = job->upload ? job->data : texels;
    size_t to_pitch = job->upload ? desc->pitch_bytes : job->pitch_bytes,
           from_pitch = job->upload ? job->pitch_bytes : desc->pitch_bytes;
    /* A buffer may be longer than the longest row that a 2D copy takes. */
    return tp_cuda(desc->shape == TP_SHAPE_BUFFER
                       ? cudaMemcpyAsync(to, from, job->row_bytes, cudaMemcpyDefault, stream)
                       : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, job->row_bytes, job->rows,
                                           cudaMemcpyDefault, stream),
                   "copy the texels");
}

static cudaError_t copy_array(const tp_texture *texture, const CopyJob *job, tp_stream stream) {
    /* Between device memory and an array whose slices are single rows, CUDA may step by the row pitch and
     * ignore the slice pitch. With one row to a slice the two can be made the same. */
    size_t pitch = job->rows == 1 && job->slices > 1 && job->slice_pitch_bytes <= INT32_MAX
                       ? job->slice_pitch_bytes
                       : job->pitch_bytes;
#define COPY(array, memory)                                                                                  \
    (CUDA_MEMCPY3D){.array##MemoryType = CU_MEMORYTYPE_ARRAY,                                                \
                    .array##Array = texture->storage->levels[job->level],                                    \
                    .array##XInBytes = job->x_bytes,                                                         \
                    .array##Y = job->row,                                                                    \
                    .array##Z = job->slice,                                                                  \
                    .memory##MemoryType = CU_MEMORYTYPE_UNIFIED,                                             \
                    .memory##Device = (uintptr_t)job->data,                                                  \
                    .memory##Pitch = pitch,                                                                  \
                    .memory##Height = job->slice_pitch_bytes / pitch,                                        \
                    .WidthInBytes = job->row_bytes,                                                          \
                    .Height = job->rows,                                                                     \
                    .Depth = job->slices}
    CUDA_MEMCPY3D copy = job->upload ? COPY(dst, src) : COPY(src, dst);
#undef COPY
    return DRIVER(cuMemcpy3DAsync, &copy, stream);
}

/* The most that one access can move, so that every access is aligned at both ends. */
static size_t widest_access(const CopyJob *job) {
    size_t sizes = (uintptr_t)job->data | job->pitch_bytes | job->x_bytes | job->row_bytes | MAX_ACCESS_BYTES;
    return sizes & -sizes;
}

/* The copy engine moves texels between an array and its own device's memory at as little as 30% of the
 * memory's speed. A kernel does it at full speed, if the array has a surface and the data is aligned to its
 * texels. */
static bool suits_kernel(const tp_texture *texture, const CopyJob *job, const Memory *memory) {
    return texture->storage->surfaces[job->level] && tp_find_shape(texture->desc.shape)->axes > 1 &&
           memory->residence == ON_DEVICE && memory->device == texture->context.device &&
           widest_access(job) >= tp_format_bytes(texture->desc.format);
}

static tp_status copy_with(const tp_texture *texture, const CopyJob *job, const Memory *memory,
                           tp_stream stream) {
    unsigned long long surface = texture->storage->surfaces[job->level];
    return tp_cuda(suits_kernel(texture, job, memory)
                       ? tp_launch_copy(surface, texture->desc.shape, widest_access(job), job, stream)
                       : copy_array(texture, job, stream),
                   "copy the texels");
}

tp_status tp_gpu_copy(const tp_texture *texture, const CopyJob *job, tp_stream stream) {
    Memory memory;
    TRY(tp_gpu_find_memory(job->data, &memory));
    if (!job->upload && memory.read_only)
        return INVALID("data is %p, which is mapped read-only. Use memory that the device may write.",
                       job->data);
    return texture->desc.device_data ? copy_in_place(texture, job, stream)
                                     : copy_with(texture, job, &memory, stream);
}

static tp_status copy_level(const tp_texture *texture, size_t level, void *scratch, bool upload,
                            tp_stream stream) {
    CopyJob job;
    TRY(tp_plan_copy(&texture->desc, (tp_region){.level = level}, scratch, upload, &job));
    return copy_with(texture, &job, &(Memory){.residence = ON_DEVICE, .device = texture->context.device},
                     stream);
}

/* Levels are reduced in plain device memory and copied into the array. That works for every shape, and for a
 * borrowed array that has no surface. `scratch` holds levels 0 and 1; later levels take turns in the same
 * places. */
static tp_status reduce_levels(const tp_texture *texture, char *scratch, tp_stream stream) {
    char *places[] = {scratch, scratch + tp_level_bytes(&texture->desc, 0)};
    ReduceJob job;
    tp_plan_reduce(&texture->desc, &job);
    TRY(copy_level(texture, 0, scratch, false, stream));
    for (size_t level = 1; level < texture->desc.levels; level++) {
        tp_aim_reduce(&texture->desc, level, places[(level - 1) % 2], places[level % 2], &job);
        TRY(tp_cuda(tp_launch_reduce(&job, stream), "reduce a level"));
        TRY(copy_level(texture, level, job.to, true, stream));
    }
    return TP_OK;
}

tp_status tp_gpu_build_mipmaps(const tp_texture *texture, tp_stream stream) {
    if (texture->desc.levels == 1) return TP_OK;
    int pooled = 0; /* without a pool, freeing the scratch memory waits for the device */
    TRY(tp_cuda(cudaDeviceGetAttribute(&pooled, cudaDevAttrMemoryPoolsSupported, texture->context.device),
                "read the device's features"));
    void *scratch;
    size_t bytes = tp_level_bytes(&texture->desc, 0) + tp_level_bytes(&texture->desc, 1);
    TRY(tp_cuda(pooled ? cudaMallocAsync(&scratch, bytes, stream) : cudaMalloc(&scratch, bytes),
                "allocate scratch memory for the levels"));
    tp_status status = reduce_levels(texture, scratch, stream);
    cudaError_t freed = pooled ? cudaFreeAsync(scratch, stream) : cudaFree(scratch);
    return status == TP_OK ? tp_cuda(freed, "free the scratch memory") : status;
}
