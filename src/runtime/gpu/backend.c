/* The GPU's back end. Each function enters the texture's context, has another file do the work, and leaves.
 */
#include "arrays.h"
#include "bounds.h"
#include "kernels.h"
#include "object.h"
#include "pointer.h"
#include "retired.h"
#include "transfer.h"
#include "work.h"

static tp_status limits(const tp_texture_desc *desc, tp_limits *found) {
    int device;
    TRY(tp_gpu_choose_device(desc, &device));
    return tp_gpu_limits(device, desc, found);
}

static tp_status allocate(tp_texture *texture) {
    TRY(tp_storage_new(&texture->storage));
    return tp_gpu_allocate(texture);
}

static tp_status find_storage(tp_texture *texture) {
    if (tp_gpu_reuse_idle(texture)) return TP_OK;
    tp_status status = allocate(texture);
    if (status != TP_ERROR_OUT_OF_MEMORY || !tp_gpu_any_retired()) return status;
    tp_gpu_release(texture->storage);
    texture->storage = NULL;
    tp_gpu_trim(&texture->context, NULL);
    return allocate(texture);
}

static tp_status complete(tp_texture *texture) {
    if (texture->desc.device_data)
        TRY(tp_gpu_check_pointer(texture->context.device, NULL, "device_data", texture->desc.device_data,
                                 false));
    if (!texture->storage) TRY(find_storage(texture));
    return tp_gpu_create_object(texture);
}

static tp_status view(tp_texture *texture) {
    Visit visit;
    TRY(tp_gpu_enter(&texture->context, &visit));
    return tp_gpu_leave(&visit, complete(texture));
}

static tp_status create(tp_texture *texture, const tp_texture_desc *asked, Queue queue) {
    Work work;
    TRY(tp_gpu_choose_context(asked, &texture->context));
    if (queue.wait) return view(texture);
    TRY(tp_gpu_begin_work(texture, queue, &work));
    if (!work.captured) tp_gpu_reuse_after(texture, work.stream);
    return tp_gpu_end_work(&work, complete(texture));
}

static tp_status copy(const tp_texture *texture, const CopyJob *job, Queue queue) {
    Work work;
    TRY(tp_gpu_begin_work(texture, queue, &work));
    return tp_gpu_end_work(&work, tp_gpu_copy(texture, job, work.stream));
}

static tp_status build_mipmaps(const tp_texture *texture, Queue queue) {
    Work work;
    TRY(tp_gpu_begin_work(texture, queue, &work));
    return tp_gpu_end_work(&work, tp_gpu_build_mipmaps(texture, work.stream));
}

static FetchKey fetch_key(const tp_texture_desc *desc) {
    return (FetchKey){tp_find_shape(desc->shape)->geometry, desc->shape == TP_SHAPE_BUFFER, desc->levels > 1,
                      tp_fetched_kind(desc), tp_format_channels(desc->format)};
}

static tp_status launch_sample(const tp_texture *texture, const tp_sample_desc *points, tp_stream stream) {
    const tp_texture_desc *desc = &texture->desc;
    int device = texture->context.device;
    FetchKey key = fetch_key(desc);
    SampleJob job = {
        .texture = texture->handle,
        .count = points->count,
        .row_points = or_default(points->row_points, tp_find_shape(desc->shape)->axes > 1 ? desc->width : 0),
        .coords = key.indexed ? (const void *)points->indices : points->coords,
        .layers = points->layers,
        .lods = points->lods,
        .layer = points->layer,
        .lod = points->lod,
        .out = points->out};
    TRY(tp_gpu_check_pointer(device, stream, key.indexed ? "indices" : "coords", job.coords, false));
    if (job.layers) TRY(tp_gpu_check_pointer(device, stream, "layers", job.layers, false));
    if (job.lods) TRY(tp_gpu_check_pointer(device, stream, "lods", job.lods, false));
    TRY(tp_gpu_check_pointer(device, stream, "out", job.out, true));
    return tp_cuda(tp_launch_sample(&key, &job, stream), "launch the sampling kernel");
}

static tp_status sample(const tp_texture *texture, const tp_sample_desc *points) {
    Work work;
    TRY(tp_gpu_begin_work(texture, (Queue){.stream = points->stream}, &work));
    return tp_gpu_end_work(&work, launch_sample(texture, points, work.stream));
}

static tp_status launch_resample(const tp_texture *texture, const ResampleJob *job, tp_stream stream) {
    FetchKey key = fetch_key(&texture->desc);
    TRY(tp_gpu_check_pointer(texture->context.device, stream, "out", job->out, true));
    return tp_cuda(tp_launch_resample(&key, job, stream), "launch the resampling kernel");
}

static tp_status resample(const tp_texture *texture, const ResampleJob *job, tp_stream stream) {
    Work work;
    TRY(tp_gpu_begin_work(texture, (Queue){.stream = stream}, &work));
    return tp_gpu_end_work(&work, launch_resample(texture, job, work.stream));
}

static tp_status record_last_use(Retirement *retirement, tp_stream stream) {
    cudaEvent_t event;
    TRY(tp_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event"));
    cudaError_t error = cudaEventRecord(event, stream);
    if (error == cudaSuccess)
        *retirement = (Retirement){.last_use = event, .stream = stream};
    else
        cudaEventDestroy(event);
    return tp_cuda(error, "record an event");
}

/* A captured stream takes no event for the work that it held before. With no event, all work is outlasted. */
static tp_status mark_last_use(tp_texture *texture, tp_stream stream) {
    Work work;
    TRY(tp_gpu_begin_work(texture, (Queue){.stream = stream}, &work));
    return tp_gpu_end_work(&work, work.captured ? TP_OK : record_last_use(&texture->retirement, work.stream));
}

static tp_status destroy(tp_texture *texture, Ending ending, tp_stream stream) {
    Context context = texture->context;
    Visit visit;
    tp_status status = ending == END_AFTER_STREAM ? mark_last_use(texture, stream) : TP_OK;
    if (!context.id || tp_gpu_enter(&context, &visit) != TP_OK) {
        tp_gpu_forget(texture);
        return TP_OK;
    }
    if (ending == END_NOW)
        tp_gpu_trim(&context, texture);
    else
        tp_gpu_retire(texture);
    return tp_gpu_leave(&visit, status);
}

const Backend *tp_gpu_backend(void) {
    static const Backend backend = {limits, create, view, copy, build_mipmaps, sample, resample, destroy};
    return &backend;
}
