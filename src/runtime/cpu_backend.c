/* The back end of a texture that is on_cpu. Its levels are packed host memory, which the software texture
 * unit in cpu/ reads in place. Nothing here calls CUDA: streams are ignored, and all work has finished on
 * return. */
#include "backend.h"
#include "box_filter.h"
#include "cpu/unit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

/* The most that a GPU allows along any axis, and so the most that the unit has been compared with. */
enum { MAX_CPU_SIDE = 131072, MAX_CPU_LAYERS = 2048 };

/* Device memory has addresses in the process, but touching one is a segmentation fault. The kernel reports
 * that as an error when it does the reading. Where a sandbox forbids the call, the pointer passes. */
static tp_status check_on_host(const char *field, const void *pointer) {
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)pointer, 1};
    if (!pointer || process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT) return TP_OK;
    return INVALID(
        "%s is %p, which is not host memory, and the texture is on_cpu. Copy the data to the host, or "
        "clear on_cpu.",
        field, pointer);
}

static tp_status limits(const tp_texture_desc *desc, tp_limits *found) {
    TRY(tp_cpu_check(desc));
    const Shape *shape = tp_find_shape(desc->shape);
    size_t alignment = cpu_alignment(tp_find_format(desc->format));
    *found = (tp_limits){.width = desc->shape == TP_SHAPE_BUFFER ? INT32_MAX : MAX_CPU_SIDE,
                         .height = shape->axes > 1 ? MAX_CPU_SIDE : 1,
                         .depth = shape->axes > 2 ? MAX_CPU_SIDE : 1,
                         .layers = shape->layered ? MAX_CPU_LAYERS : 1,
                         .pitch_bytes = INT32_MAX,
                         .pitch_alignment_bytes = alignment,
                         .data_alignment_bytes = alignment};
    return TP_OK;
}

static CpuLevel level_of(const tp_texture *texture, size_t level) {
    const tp_texture_desc *desc = &texture->desc;
    size_t row_bytes = row_bytes_for(tp_find_format(desc->format), tp_level_extent(desc, level).width);
    return (CpuLevel){desc->device_data ? (void *)desc->device_data : texture->storage->levels[level],
                      or_default(desc->pitch_bytes, row_bytes)};
}

static tp_status view(tp_texture *texture) {
    CpuLevel levels[MAX_LEVELS];
    TRY(tp_cpu_check(&texture->desc));
    for (size_t level = 0; level < texture->desc.levels; level++) levels[level] = level_of(texture, level);
    return tp_cpu_texture_create(&texture->desc, levels, &texture->handle);
}

static tp_status allocate_level(const tp_texture *texture, size_t level) {
    Storage *storage = texture->storage;
    storage->levels[level] = calloc(1, tp_level_bytes(&texture->desc, level));
    if (!storage->levels[level]) return OUT_OF_HOST_MEMORY();
    CpuLevel memory = level_of(texture, level);
    return texture->desc.writable
               ? tp_cpu_surface_create(&texture->desc, level, &memory, &storage->surfaces[level])
               : TP_OK;
}

static tp_status create(tp_texture *texture, const tp_texture_desc *asked, Queue queue) {
    (void)queue;
    TRY(check_on_host("device_data", asked->device_data));
    TRY(tp_storage_new(&texture->storage));
    for (size_t level = 0; !asked->device_data && level < asked->levels; level++)
        TRY(allocate_level(texture, level));
    return view(texture);
}

static tp_status copy(const tp_texture *texture, const CopyJob *job, Queue queue) {
    (void)queue;
    TRY(check_on_host("data", job->data));
    CpuLevel level = level_of(texture, job->level);
    size_t level_rows =
        rows_for(tp_find_format(texture->desc.format), tp_level_extent(&texture->desc, job->level).height);
    for (size_t slice = 0; slice < job->slices; slice++)
        for (size_t row = 0; row < job->rows; row++) {
            size_t level_row = (job->slice + slice) * level_rows + job->row + row;
            char *texels = (char *)level.texels + level_row * level.pitch_bytes + job->x_bytes;
            char *data = (char *)job->data + slice * job->slice_pitch_bytes + row * job->pitch_bytes;
            memmove(job->upload ? texels : data, job->upload ? data : texels, job->row_bytes);
        }
    return TP_OK;
}

static tp_status build_mipmaps(const tp_texture *texture, Queue queue) {
    (void)queue;
    void *const *levels = texture->storage->levels;
    ReduceJob job;
    tp_plan_reduce(&texture->desc, &job);
    for (size_t level = 1; level < texture->desc.levels; level++) {
        tp_aim_reduce(&texture->desc, level, levels[level - 1], levels[level], &job);
        size_t count = job.to_extent.width * job.to_extent.height * job.to_extent.slices;
        for (size_t texel = 0; texel < count; texel++) reduce_texel(&job, texel);
    }
    return TP_OK;
}

static tp_status sample(const tp_texture *texture, const tp_sample_desc *points) {
    TRY(check_on_host("coords", points->coords));
    TRY(check_on_host("indices", points->indices));
    TRY(check_on_host("layers", points->layers));
    TRY(check_on_host("lods", points->lods));
    TRY(check_on_host("out", points->out));
    tp_cpu_sample(texture->handle, points);
    return TP_OK;
}

/* The kernel's fused multiply-add, without libm. A double holds the product exactly. */
static float multiply_add(float factor, size_t index, float sum) {
    return (float)((double)factor * (double)index + sum);
}

static void resample_row(const tp_texture *texture, const ResampleJob *job, size_t y, size_t z) {
    enum { RUN_POINTS = 512 };
    float coords[RUN_POINTS * 3];
    size_t axes = (size_t)tp_find_shape(texture->desc.shape)->axes,
           result_bytes = sizeof(float) * tp_format_channels(texture->desc.format);
    char *out = (char *)job->out + (z * job->height + y) * job->pitch_bytes;
    for (size_t first = 0; first < job->width; first += RUN_POINTS) {
        size_t count = job->width - first < RUN_POINTS ? job->width - first : RUN_POINTS;
        for (size_t axis = 0; axis < axes; axis++) {
            const float *row = job->transform[axis];
            for (size_t point = 0; point < count; point++)
                coords[point * axes + axis] = multiply_add(
                    row[1], y, multiply_add(row[2], z, multiply_add(row[0], first + point, row[3])));
        }
        tp_cpu_sample(texture->handle, &(tp_sample_desc){.count = count,
                                                         .coords = coords,
                                                         .layer = job->layer,
                                                         .lod = job->lod,
                                                         .out = out + first * result_bytes});
    }
}

static tp_status resample(const tp_texture *texture, const ResampleJob *job, tp_stream stream) {
    (void)stream;
    TRY(check_on_host("out", job->out));
    for (size_t z = 0; z < job->depth; z++)
        for (size_t y = 0; y < job->height; y++) resample_row(texture, job, y, z);
    return TP_OK;
}

static void release(Storage *storage) {
    if (!storage || atomic_fetch_sub(&storage->references, 1) > 1) return;
    for (size_t level = 0; level < MAX_LEVELS; level++) {
        tp_cpu_destroy(storage->surfaces[level]);
        free(storage->levels[level]);
    }
    free(storage);
}

static tp_status destroy(tp_texture *texture, Ending ending, tp_stream stream) {
    (void)ending, (void)stream;
    tp_cpu_destroy(texture->handle);
    release(texture->storage);
    tp_texture_free(texture);
    return TP_OK;
}

const Backend *tp_cpu_backend(void) {
    static const Backend backend = {limits, create, view, copy, build_mipmaps, sample, resample, destroy};
    return &backend;
}
