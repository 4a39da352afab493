#include "work.h"

static bool is_default(tp_stream stream) {
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

static cudaError_t record_in(CUcontext context, tp_stream stream, cudaEvent_t *event) {
    cudaError_t error = DRIVER(cuCtxPushCurrent, context);
    if (error != cudaSuccess) return error;
    error = cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    if (error == cudaSuccess) error = cudaEventRecord(*event, stream);
    (void)DRIVER(cuCtxPopCurrent, &context);
    return error;
}

static cudaError_t wait_in(CUcontext context, tp_stream stream, cudaEvent_t event) {
    cudaError_t error = DRIVER(cuCtxPushCurrent, context);
    if (error != cudaSuccess) return error;
    error = cudaStreamWaitEvent(stream, event, 0);
    (void)DRIVER(cuCtxPopCurrent, &context);
    return error;
}

static tp_status order_streams(CUcontext first_context, tp_stream first, CUcontext then_context,
                               tp_stream then) {
    cudaEvent_t event = NULL;
    cudaError_t error = record_in(first_context, first, &event);
    if (error == cudaSuccess) error = wait_in(then_context, then, event);
    if (event) cudaEventDestroy(event);
    return tp_cuda(error, "order the work with a stream of another context");
}

static bool is_capturing(tp_stream stream) {
    enum cudaStreamCaptureStatus status;
    return !succeeded(cudaStreamIsCapturing(stream, &status)) || status != cudaStreamCaptureStatusNone;
}

/* In the caller's context. Another GPU's default stream is left alone, so that GPUs still work side by side.
 */
static tp_status find_foreign_context(const Context *own, tp_stream stream, CUcontext *foreign) {
    Context current;
    *foreign = NULL;
    if (is_default(stream)) {
        if (tp_gpu_current_context(&current) && current.id != own->id && current.device == own->device &&
            !is_capturing(stream))
            *foreign = current.handle;
        return TP_OK;
    }
    TRY(tp_cuda(DRIVER(cuStreamGetCtx, stream, &current.handle), "look up the stream"));
    if (current.handle != own->handle) *foreign = current.handle;
    return TP_OK;
}

static tp_status follow_foreign_stream(Work *work) {
    if (!is_default(work->queue.stream)) {
        if (is_capturing(work->queue.stream))
            return INVALID(
                "the stream is being captured, and belongs to another context than the texture. Create "
                "the texture in the stream's context.");
        work->stream = cudaStreamPerThread;
    }
    return TP_OK;
}

/* CUDA calls this on a thread of its own, where we may neither block nor call it back. */
static void CUDART_CB let_go(void *texture) {
    atomic_fetch_sub(&((tp_texture *)texture)->graphs, 1);
}

static tp_status hold_in_graph(tp_texture *texture, cudaGraph_t graph) {
    cudaUserObject_t hold;
    TRY(tp_cuda(cudaUserObjectCreate(&hold, texture, let_go, 1, cudaUserObjectNoDestructorSync),
                "tie the texture to the graph"));
    atomic_fetch_add(&texture->graphs, 1);
    cudaError_t error = cudaGraphRetainUserObject(graph, hold, 1, cudaGraphUserObjectMove);
    if (error != cudaSuccess) cudaUserObjectRelease(hold, 1);
    return tp_cuda(error, "tie the texture to the graph");
}

static tp_status join_capture(const tp_texture *texture, Work *work) {
    enum cudaStreamCaptureStatus status;
    cudaGraph_t graph = NULL;
#if CUDART_VERSION >= 13000
    cudaError_t error = cudaStreamGetCaptureInfo(work->stream, &status, NULL, &graph, NULL, NULL, NULL);
#else
    cudaError_t error = cudaStreamGetCaptureInfo(work->stream, &status, NULL, &graph, NULL, NULL);
#endif
    if (!succeeded(error) && error == cudaErrorStreamCaptureImplicit)
        return INVALID(
            "the stream is the default one, and using that would end the capture of a blocking stream. "
            "Pass a stream, or capture one that has cudaStreamNonBlocking.");
    TRY(tp_cuda(error, "look up the stream"));
    work->captured = status != cudaStreamCaptureStatusNone;
    if (work->captured && work->queue.wait)
        return INVALID("the stream is being captured, and waiting for it would end the capture. Use "
                       "tp_texture_create_async, or create the texture beforehand.");
    return status == cudaStreamCaptureStatusActive ? hold_in_graph((tp_texture *)texture, graph) : TP_OK;
}

static tp_status prepare_stream(const tp_texture *texture, Work *work) {
    if (work->foreign) TRY(follow_foreign_stream(work));
    TRY(join_capture(texture, work));
    if (work->captured) work->foreign = NULL; /* a graph cannot wait for work outside it */
    return work->foreign ? order_streams(work->foreign, work->queue.stream, work->context, work->stream)
                         : TP_OK;
}

tp_status tp_gpu_begin_work(const tp_texture *texture, Queue queue, Work *work) {
    *work = (Work){.stream = queue.stream,
                   .queue = queue,
                   .context = texture->context.handle,
                   .deferred = texture->storage && texture->storage->deferred};
    TRY(find_foreign_context(&texture->context, queue.stream, &work->foreign));
    TRY(tp_gpu_enter(&texture->context, &work->visit));
    tp_status status = prepare_stream(texture, work);
    return status == TP_OK ? status : tp_gpu_leave(&work->visit, status);
}

tp_status tp_gpu_end_work(Work *work, tp_status status) {
    if (status == TP_OK && work->queue.wait)
        status = tp_cuda(cudaStreamSynchronize(work->stream), "finish the work");
    else if (status == TP_OK && work->foreign)
        status = order_streams(work->context, work->stream, work->foreign, work->queue.stream);
    if (status == TP_ERROR_CUDA && work->deferred) /* CUDA gives no way to ask beforehand */
        tp_format_error(
            "%s The array has cudaArrayDeferredMapping: map its memory with cuMemMapArrayAsync before "
            "you use it.",
            tp_last_error());
    return tp_gpu_leave(&work->visit, status);
}
