/* All that a bunch of trials reads and writes lies in one block of memory, with the inputs first. The CPU
 * works in that block. A GPU works in one of its own, and one copy each way carries the two parts. */
#include "answer.h"

#include "allocate.h"
#include "error.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

enum { PITCH_ALIGNMENT = 32, DATA_ALIGNMENT = 512 };

/* Where a trial's arrays lie in the block. tp_sample takes three in place of the calls. */
typedef struct Places {
    size_t texels, calls, coords, layers, lods, in_place, results, surface;
} Places;

typedef struct Bunch {
    const Trial *trials;
    size_t count;
    bool on_cpu;
    tp_stream stream;
    Places places[BUNCH];
    size_t inputs_end, outputs_start, bytes;
    char *host, *block; /* the same on the CPU */
} Bunch;

static tp_status check_cuda(cudaError_t error) {
    if (error == cudaSuccess) return TP_OK;
    return FAIL(TP_ERROR_CUDA, "%s (%s).", cudaGetErrorString(error), cudaGetErrorName(error));
}

static size_t pitch_of(const tp_texture_desc *desc) {
    return (desc->width * tp_format_bytes(desc->format) / PITCH_ALIGNMENT + 1) * PITCH_ALIGNMENT;
}

static size_t point_bytes(const Trial *trial) {
    const Shape *shape = tp_find_shape(trial->desc.shape);
    return sizeof(float) * (shape->cubemap ? 3 : (size_t)shape->axes);
}

static size_t result_bytes(const Trial *trial) {
    return trial->operation == OPERATION_SAMPLE ? sizeof(float) * tp_format_channels(trial->desc.format)
                                                : sizeof(Answer);
}

/* Of the texels that a trial leaves to be folded into its answers. */
static size_t surface_bytes(const Trial *trial) {
    return trial->operation >= OPERATION_WRITE ? tp_level_bytes(&trial->desc, trial->surface_level) : 0;
}

static size_t reserve(Bunch *bunch, size_t bytes) {
    size_t place = bunch->bytes;
    bunch->bytes += (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    return place;
}

static void place_inputs(Bunch *bunch, const Trial *trial, Places *places) {
    places->texels = reserve(bunch, trial->texels.bytes);
    if (trial->operation != OPERATION_SAMPLE) {
        places->calls = reserve(bunch, trial->count * sizeof(Call));
        return;
    }
    places->coords = reserve(bunch, trial->count * point_bytes(trial));
    places->layers = reserve(bunch, trial->count * sizeof(int32_t));
    places->lods = reserve(bunch, trial->count * sizeof(float));
}

static void lay_out(Bunch *bunch) {
    for (size_t i = 0; i < bunch->count; i++) place_inputs(bunch, &bunch->trials[i], &bunch->places[i]);
    bunch->inputs_end = bunch->bytes;
    for (size_t i = 0; i < bunch->count; i++) {
        const tp_texture_desc *desc = &bunch->trials[i].desc;
        if (tp_find_shape(desc->shape)->in_place)
            bunch->places[i].in_place = reserve(bunch, pitch_of(desc) * desc->height);
    }
    bunch->outputs_start = bunch->bytes;
    for (size_t i = 0; i < bunch->count; i++) {
        const Trial *trial = &bunch->trials[i];
        bunch->places[i].results = reserve(bunch, trial->count * result_bytes(trial));
        bunch->places[i].surface = reserve(bunch, surface_bytes(trial));
    }
}

/* An array of one member of every call. */
static void fill_column(char *column, const Trial *trial, size_t offset, size_t bytes) {
    for (size_t i = 0; i < trial->count; i++)
        memcpy(column + i * bytes, (const char *)&trial->calls[i] + offset, bytes);
}

static void fill_inputs(char *host, const Trial *trial, const Places *places) {
    memcpy(host + places->texels, trial->texels.data, trial->texels.bytes);
    if (trial->operation != OPERATION_SAMPLE) {
        memcpy(host + places->calls, trial->calls, trial->count * sizeof(Call));
        return;
    }
    size_t point = trial->desc.shape == TP_SHAPE_BUFFER ? offsetof(Call, index) : offsetof(Call, at);
    fill_column(host + places->coords, trial, point, point_bytes(trial));
    fill_column(host + places->layers, trial, offsetof(Call, layer), sizeof(int32_t));
    fill_column(host + places->lods, trial, offsetof(Call, lod), sizeof(float));
}

static tp_status create_texture(const Bunch *bunch, const Trial *trial, const Places *places,
                                tp_texture **texture) {
    tp_texture_desc desc = trial->desc;
    desc.on_cpu = bunch->on_cpu;
    if (tp_find_shape(desc.shape)->in_place) desc.device_data = bunch->block + places->in_place;
    if (desc.shape == TP_SHAPE_PITCHED_2D) desc.pitch_bytes = pitch_of(&desc);
    return tp_texture_create(&desc, texture);
}

static tp_status call_wrappers(const Bunch *bunch, const Trial *trial, const Places *places,
                               const tp_texture *texture) {
    Batch batch = {trial->operation,
                   trial->wrapper_shape,
                   trial->operation >= OPERATION_SURFACE_SIZE
                       ? tp_texture_level_surface(texture, trial->surface_level)
                       : tp_texture_handle(texture),
                   trial->count,
                   (void *)(bunch->block + places->calls),
                   (void *)(bunch->block + places->results)};
    if (bunch->on_cpu) return call_on_cpu(&batch) ? TP_OK : INVALID("no wrapper does this on this shape.");
    call_on_gpu(&batch, bunch->stream);
    return check_cuda(cudaGetLastError());
}

static tp_status call_sample(const Bunch *bunch, const Trial *trial, const Places *places,
                             const tp_texture *texture) {
    bool is_buffer = trial->desc.shape == TP_SHAPE_BUFFER;
    void *points = bunch->block + places->coords, *layers = bunch->block + places->layers,
         *lods = bunch->block + places->lods;
    return tp_sample(texture,
                     &(tp_sample_desc){.count = trial->count,
                                       .coords = is_buffer ? NULL : points,
                                       .indices = is_buffer ? points : NULL,
                                       .layers = tp_find_shape(trial->desc.shape)->layered ? layers : NULL,
                                       .lods = trial->desc.levels > 1 ? lods : NULL,
                                       .out = bunch->block + places->results,
                                       .stream = bunch->stream});
}

static tp_status queue_work(const Bunch *bunch, const Trial *trial, const Places *places,
                            tp_texture *texture) {
    const char *texels = bunch->block + places->texels;
    for (size_t level = 0; level < trial->desc.levels; texels += tp_level_bytes(&trial->desc, level++))
        TRY(tp_texture_upload(texture, &(tp_region){.level = level}, texels, bunch->stream));
    TRY((trial->operation == OPERATION_SAMPLE ? call_sample : call_wrappers)(bunch, trial, places, texture));
    if (!surface_bytes(trial)) return TP_OK;
    return tp_texture_download(texture, &(tp_region){.level = trial->surface_level},
                               bunch->block + places->surface, bunch->stream);
}

/* One GPU may refuse a texture that others take. All are created first, since that may wait for the device.
 */
static tp_status queue_all(const Bunch *bunch, tp_texture **textures, Outcome *outcomes) {
    for (size_t i = 0; i < bunch->count; i++) {
        tp_status status = create_texture(bunch, &bunch->trials[i], &bunch->places[i], &textures[i]);
        if (!bunch->on_cpu && (status == TP_ERROR_LIMIT || status == TP_ERROR_INVALID))
            outcomes[i].refusal = or_exit(strdup(tp_last_error()));
        else
            TRY(status);
    }
    for (size_t i = 0; i < bunch->count; i++)
        if (textures[i]) TRY(queue_work(bunch, &bunch->trials[i], &bunch->places[i], textures[i]));
    return TP_OK;
}

static tp_status run_on_cpu(Bunch *bunch, Outcome *outcomes) {
    tp_texture *textures[BUNCH] = {0};
    bunch->block = bunch->host;
    tp_status status = queue_all(bunch, textures, outcomes);
    for (size_t i = 0; i < bunch->count; i++) tp_texture_destroy(textures[i]);
    return status;
}

/* Freeing an array waits for every thread's kernels. So one thread at a time has any, and only its first free
 * waits. */
static tp_status take_turn_on_gpu(const Bunch *bunch, Outcome *outcomes) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    tp_texture *textures[BUNCH] = {0};
    pthread_mutex_lock(&turn);
    tp_status status = queue_all(bunch, textures, outcomes);
    for (size_t i = 0; i < bunch->count; i++) tp_texture_destroy_later(textures[i], NULL, NULL);
    tp_status trimmed = tp_trim();
    pthread_mutex_unlock(&turn);
    return status == TP_OK ? trimmed : status;
}

static tp_status copy(const Bunch *bunch, char *to, const char *from, size_t start, size_t end) {
    TRY(check_cuda(cudaMemcpyAsync(to + start, from + start, end - start, cudaMemcpyDefault, bunch->stream)));
    return check_cuda(cudaStreamSynchronize(bunch->stream));
}

static tp_status run_on_gpu(Bunch *bunch, Outcome *outcomes) {
    void *memory;
    bunch->stream = cudaStreamPerThread;
    TRY(check_cuda(cudaMallocAsync(&memory, bunch->bytes + DATA_ALIGNMENT, bunch->stream)));
    bunch->block = (char *)memory + -(uintptr_t)memory % DATA_ALIGNMENT;
    tp_status status = copy(bunch, bunch->block, bunch->host, 0, bunch->inputs_end);
    if (status == TP_OK) status = take_turn_on_gpu(bunch, outcomes);
    if (status == TP_OK) status = copy(bunch, bunch->host, bunch->block, bunch->outputs_start, bunch->bytes);
    cudaFreeAsync(memory, bunch->stream);
    return status;
}

static Answer *collect_answers(const char *host, const Trial *trial, const Places *places) {
    Answer *answers = allocate(trial->count, sizeof *answers);
    size_t bytes = result_bytes(trial);
    for (size_t i = 0; i < trial->count; i++) memcpy(&answers[i], host + places->results + i * bytes, bytes);
    for (size_t done = 0, all = surface_bytes(trial); done < all; done += trial->count * sizeof *answers) {
        size_t run = (size_t)smaller((int64_t)(all - done), (int64_t)(trial->count * sizeof *answers));
        for (size_t i = 0; i < run; i++)
            ((unsigned char *)answers)[i] ^= (unsigned char)host[places->surface + done + i];
    }
    return answers;
}

static tp_status answer_on(Bunch *bunch, bool on_cpu, Outcome *outcomes) {
    bunch->on_cpu = on_cpu;
    TRY(on_cpu ? run_on_cpu(bunch, outcomes) : run_on_gpu(bunch, outcomes));
    for (size_t i = 0; i < bunch->count; i++)
        if (!outcomes[i].refusal)
            outcomes[i].answers = collect_answers(bunch->host, &bunch->trials[i], &bunch->places[i]);
    return TP_OK;
}

tp_status answer_trials(Workspace *workspace, const Trial *trials, size_t count, Outcome *cpu, Outcome *gpu) {
    Bunch bunch = {.trials = trials, .count = count};
    lay_out(&bunch);
    if (bunch.bytes >= workspace->capacity) {
        free(workspace->bytes);
        *workspace = (Workspace){allocate(bunch.bytes, 2), 2 * bunch.bytes};
    }
    bunch.host = workspace->bytes;
    for (size_t i = 0; i < count; i++) fill_inputs(bunch.host, &trials[i], &bunch.places[i]);
    TRY(answer_on(&bunch, true, cpu));
    return gpu ? answer_on(&bunch, false, gpu) : TP_OK;
}
