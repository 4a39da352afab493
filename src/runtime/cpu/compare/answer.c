#include "answer.h"

#include "error.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

enum { PITCH_ALIGNMENT = 32, MOST_BUFFERS = 6 };

/* The CPU or the GPU, with the memory that a trial has taken there. */
typedef struct Side {
    bool on_cpu;
    tp_stream stream;
    tp_texture *texture;
    int buffer_count;
    void *buffers[MOST_BUFFERS];
} Side;

static tp_status check_cuda(cudaError_t error) {
    if (error == cudaSuccess) return TP_OK;
    return FAIL(TP_ERROR_CUDA, "%s (%s).", cudaGetErrorString(error), cudaGetErrorName(error));
}

static tp_status copy(const Side *side, void *to, const void *from, size_t bytes) {
    if (side->on_cpu) return memcpy(to, from, bytes), TP_OK;
    TRY(check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, side->stream)));
    return check_cuda(cudaStreamSynchronize(side->stream));
}

/* `contents` may be NULL. */
static tp_status new_buffer(Side *side, const void *contents, size_t bytes, void **buffer) {
    if (side->on_cpu)
        *buffer = allocate(bytes, 1);
    else
        TRY(check_cuda(cudaMallocAsync(buffer, bytes, side->stream)));
    side->buffers[side->buffer_count++] = *buffer;
    return contents ? copy(side, *buffer, contents, bytes) : TP_OK;
}

static tp_status create_texture(Side *side, const Trial *trial) {
    tp_texture_desc desc = trial->desc;
    desc.on_cpu = side->on_cpu;
    if (tp_find_shape(desc.shape)->in_place) {
        size_t pitch_bytes =
            (desc.width * tp_format_bytes(desc.format) / PITCH_ALIGNMENT + 1) * PITCH_ALIGNMENT;
        void *memory;
        TRY(new_buffer(side, NULL, pitch_bytes * desc.height, &memory));
        desc.device_data = memory;
        desc.pitch_bytes = desc.shape == TP_SHAPE_PITCHED_2D ? pitch_bytes : 0;
    }
    TRY(tp_texture_create(&desc, &side->texture));
    const unsigned char *texels = trial->texels;
    for (size_t level = 0; level < desc.levels; texels += tp_level_bytes(&desc, level++))
        TRY(tp_texture_upload(side->texture, &(tp_region){.level = level}, texels, side->stream));
    return TP_OK;
}

static tp_status call_wrappers(Side *side, const Trial *trial, Answer *answers) {
    Batch batch = {trial->operation,
                   trial->desc.shape,
                   trial->desc.writable ? tp_texture_surface(side->texture)
                                        : tp_texture_handle(side->texture),
                   trial->count,
                   trial->calls,
                   answers};
    if (side->on_cpu) return call_on_cpu(&batch) ? TP_OK : INVALID("no wrapper does this on this shape.");
    void *calls, *results;
    TRY(new_buffer(side, trial->calls, trial->count * sizeof(Call), &calls));
    TRY(new_buffer(side, NULL, trial->count * sizeof(Answer), &results));
    batch.calls = calls, batch.answers = results;
    call_on_gpu(&batch, side->stream);
    TRY(check_cuda(cudaGetLastError()));
    return copy(side, answers, results, trial->count * sizeof(Answer));
}

/* An array of one member of every call. */
static tp_status new_column(Side *side, const Trial *trial, size_t offset, size_t bytes, void **buffer) {
    char *column = allocate(trial->count, bytes);
    for (size_t i = 0; i < trial->count; i++)
        memcpy(column + i * bytes, (const char *)&trial->calls[i] + offset, bytes);
    tp_status status = new_buffer(side, column, trial->count * bytes, buffer);
    free(column);
    return status;
}

static tp_status call_sample(Side *side, const Trial *trial, Answer *answers) {
    const Shape *shape = tp_find_shape(trial->desc.shape);
    size_t axes = shape->cubemap ? 3 : (size_t)shape->axes,
           bytes = sizeof(float) * tp_format_channels(trial->desc.format);
    void *coords = NULL, *indices = NULL, *layers = NULL, *lods = NULL, *out;
    if (trial->desc.shape == TP_SHAPE_BUFFER)
        TRY(new_column(side, trial, offsetof(Call, index), sizeof(int32_t), &indices));
    else
        TRY(new_column(side, trial, offsetof(Call, at), axes * sizeof(float), &coords));
    if (shape->layered) TRY(new_column(side, trial, offsetof(Call, layer), sizeof(int32_t), &layers));
    if (trial->desc.levels > 1) TRY(new_column(side, trial, offsetof(Call, lod), sizeof(float), &lods));
    TRY(new_buffer(side, NULL, trial->count * bytes, &out));
    TRY(tp_sample(side->texture, &(tp_sample_desc){.count = trial->count,
                                                   .coords = coords,
                                                   .indices = indices,
                                                   .layers = layers,
                                                   .lods = lods,
                                                   .out = out,
                                                   .stream = side->stream}));
    TRY(copy(side, answers, out, trial->count * bytes));
    for (size_t i = trial->count; i--;) { /* from the end, since the results spread out in place */
        Answer answer = {{0}};
        memcpy(&answer, (const char *)answers + i * bytes, bytes);
        answers[i] = answer;
    }
    return TP_OK;
}

static tp_status fold_texels(const Side *side, const Trial *trial, Answer *answers) {
    size_t bytes = tp_level_bytes(&trial->desc, 0);
    unsigned char *texels = allocate(bytes, 1);
    tp_status status = tp_texture_download(side->texture, NULL, texels, NULL);
    for (size_t at = 0; at < bytes; at++)
        ((unsigned char *)answers)[at % (trial->count * sizeof(Answer))] ^= texels[at];
    free(texels);
    return status;
}

static tp_status answer_on(Side *side, const Trial *trial, Answer *answers) {
    TRY(create_texture(side, trial));
    TRY(trial->operation == OPERATION_SAMPLE ? call_sample(side, trial, answers)
                                             : call_wrappers(side, trial, answers));
    return trial->operation >= OPERATION_WRITE ? fold_texels(side, trial, answers) : TP_OK;
}

tp_status answer_trial(const Trial *trial, bool on_cpu, Answer *answers) {
    Side side = {.on_cpu = on_cpu, .stream = on_cpu ? NULL : cudaStreamPerThread};
    tp_status status = answer_on(&side, trial, answers);
    tp_texture_destroy(side.texture);
    for (int i = 0; i < side.buffer_count; i++)
        on_cpu ? free(side.buffers[i]) : (void)cudaFreeAsync(side.buffers[i], side.stream);
    return status;
}
