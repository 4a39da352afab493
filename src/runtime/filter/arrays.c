#include "arrays.h"

#include "../gpu/pointer.h"

tp_status tp_read_count(const char *name, size_t theirs, int *ours) {
    if (theirs > MAX_SIZE)
        return INVALID("%s is %zu, and can be at most %d. Look for a negative or uninitialized value, or "
                       "split the work.",
                       name, theirs, MAX_SIZE);
    *ours = theirs ? (int)theirs : 1;
    return TP_OK;
}

tp_status tp_read_sizes(const char *name, const size_t theirs[3], int ours[3], int *axes) {
    *axes = theirs[Z] ? 3 : theirs[Y] ? 2 : 1;
    for (int axis = 0; axis < 3; axis++) {
        if (axis < *axes && !theirs[axis])
            return INVALID("%s[%d] is 0. Give a size for x, and for each axis up to the last that there is.",
                           name, axis);
        TRY(tp_read_count(name, theirs[axis], &ours[axis]));
    }
    return TP_OK;
}

void tp_fill_strides(tp_array *array, const int extent[INDICES], bool interleaved) {
    static const int orders[2][INDICES] = {{X, Y, Z, CHANNEL, ITEM}, {CHANNEL, X, Y, Z, ITEM}};
    bool given = array->has_strides;
    for (int i = 0; i < INDICES; i++) given |= array->stride[i] != 0;
    size_t packed = 1;
    for (int i = 0; i < INDICES; i++) {
        int index = orders[interleaved][i];
        if (!given) array->stride[index] = (ptrdiff_t)packed;
        packed *= (size_t)extent[index];
    }
}

long long tp_array_span(const tp_array *array, const int extent[INDICES]) {
    long long last = 0;
    for (int i = 0; i < INDICES; i++) last += (extent[i] - 1) * array->stride[i];
    return last + 1;
}

static tp_status measure(struct Span *span, const tp_array *array, const int extent[INDICES]) {
    int bytes = TYPE_BYTES(array->type);
    span->end += bytes;
    for (int i = 0; i < INDICES; i++) {
        double reach = (double)array->stride[i] * (extent[i] - 1) * bytes;
        if (reach < -0x1p50 || reach > 0x1p50)
            return INVALID(
                "%s.stride[%d] is %td, which for %d elements leaves any memory. Check the sizes and strides.",
                span->name, i, array->stride[i], extent[i]);
        if (span->written && extent[i] > 1 && array->stride[i] == 0)
            return INVALID("%s.stride[%d] is 0, so %d elements would be written to one place. Give all five "
                           "strides, or none.",
                           span->name, i, extent[i]);
        *(reach < 0 ? &span->begin : &span->end) += (ptrdiff_t)reach;
    }
    return TP_OK;
}

tp_status tp_add_array(Arrays *arrays, const char *name, const tp_array *array, const int extent[INDICES],
                       Access access) {
    if (!array->data) return INVALID("%s.data is NULL. Pass the array's memory.", name);
    if ((unsigned)array->type > TP_TYPE_S64)
        return INVALID("%s.type is %d. Use a TP_TYPE_ value.", name, (int)array->type);
    if ((uintptr_t)array->data % (unsigned)TYPE_BYTES(array->type))
        return INVALID("%s.data is %p, and must be aligned to %d bytes, the size of its elements. Start at a "
                       "whole element.",
                       name, array->data, TYPE_BYTES(array->type));
    struct Span span = {name, array->data, array->data, array->data, access == WRITTEN};
    TRY(measure(&span, array, extent));
    for (const struct Span *other = arrays->spans; other < arrays->spans + arrays->count; other++)
        if ((span.written || other->written) && (uintptr_t)span.begin < (uintptr_t)other->end &&
            (uintptr_t)other->begin < (uintptr_t)span.end)
            return INVALID("%s overlaps %s, which would change while it is read. Give it memory of its own.",
                           name, other->name);
    arrays->spans[arrays->count++] = span;
    return TP_OK;
}

tp_status tp_check_arrays_on(const Arrays *arrays, int device, tp_stream stream) {
    for (int i = 0; i < arrays->count; i++)
        TRY(tp_gpu_check_pointer(device, stream, arrays->spans[i].name, arrays->spans[i].data,
                                 arrays->spans[i].written));
    return TP_OK;
}

/* Pinned and managed memory is on no GPU in particular, which leaves the choice to the thread. */
static tp_status find_device(const Arrays *arrays, tp_stream stream, tp_texture_desc *place) {
    const char *first = NULL;
    for (const struct Span *span = arrays->spans; span < arrays->spans + arrays->count; span++) {
        Memory memory;
        TRY(tp_gpu_find_memory(span->data, &memory));
        if (tp_gpu_is_out_of_reach(&memory, stream))
            return INVALID("%s.data is %p, which is not device memory. Copy it to the GPU, or set on_cpu.",
                           span->name, (const void *)span->data);
        if (span->written && memory.read_only)
            return INVALID("%s.data is %p, which is mapped read-only. Use memory that the device may write.",
                           span->name, (const void *)span->data);
        if (memory.residence != ON_DEVICE) continue;
        if (first && memory.device != place->device)
            return INVALID("%s is on device %d, and %s on device %d. Keep all on one device.", span->name,
                           memory.device, first, place->device);
        if (!first) first = span->name;
        place->has_device = true, place->device = memory.device;
    }
    return TP_OK;
}

/* A kernel runs in its stream's context, so that is where the slabs must be made. */
static tp_status follow_stream(tp_stream stream, Context *context) {
    CUcontext owner, left;
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return TP_OK;
    TRY(tp_cuda(DRIVER(cuStreamGetCtx, stream, &owner), "look up the stream"));
    if (owner == context->handle) return TP_OK;
    TRY(tp_cuda(DRIVER(cuCtxPushCurrent, owner), "enter the stream's context"));
    bool found = tp_gpu_current_context(context);
    (void)DRIVER(cuCtxPopCurrent, &left);
    return found ? TP_OK : INVALID("the stream's context was destroyed. Pass another stream.");
}

tp_status tp_enter_arrays(const Arrays *arrays, tp_stream stream, Context *context, Visit *visit) {
    tp_texture_desc place = {0};
    TRY(tp_gpu_load_driver());
    TRY(find_device(arrays, stream, &place));
    TRY(tp_gpu_choose_context(&place, context));
    TRY(follow_stream(stream, context));
    if (place.has_device && context->device != place.device)
        return INVALID(
            "the stream is of device %d, and the arrays are on device %d. Pass a stream of theirs.",
            context->device, place.device);
    return tp_gpu_enter(context, visit);
}
