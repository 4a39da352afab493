/* When a texture goes: beside streams that are busy, and beside streams that are being captured. */
#include "streams.h"

#include <texprobe/warp.h>
#include <threads.h>

typedef enum Way { WAITING, ON_STREAM, LATER, WAYS } Way;

static tp_texture_desc one_texel(const float *value, cudaStream_t stream) {
    return (tp_texture_desc){.shape = TP_SHAPE_1D, .width = 1, .data = value, .stream = stream};
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

static void destroy_by(Way way, tp_texture *texture, cudaStream_t stream) {
    if (way == WAITING) tp_texture_destroy(texture);
    if (way == ON_STREAM) (void)tp_texture_destroy_async(texture, stream);
    if (way == LATER) tp_texture_destroy_later(texture, NULL, NULL);
}

static bool is_live(unsigned long long handle) {
    struct cudaResourceDesc resource;
    bool live = cudaGetTextureObjectResourceDesc(&resource, handle) == cudaSuccess;
    (void)cudaGetLastError();
    return live;
}

/* Pinned memory, in which [0] is a coordinate. Loading a kernel may wait for the device, so that is got over
 * with. */
static float *warmed_up(void) {
    float *pinned;
    CUDA(cudaMallocHost((void **)&pinned, 64 * sizeof *pinned));
    memset(pinned, 0, 64 * sizeof *pinned);
    (void)fetch_at(make_texture(one_texel(pinned, NULL)), 0);
    return pinned;
}

static void sample_into(const tp_texture *texture, const float *pinned, float *out, cudaStream_t stream) {
    OK(tp_sample(texture, &(tp_sample_desc){.count = 1, .coords = pinned, .out = out, .stream = stream}));
}

/* Every round has returned before the first has run, so they all share one array and must take turns. */
static void a_loop_on_one_stream_never_waits_and_allocates_once(int variant) {
    (void)variant;
    enum { ROUNDS = 20 };
    float *pinned = warmed_up(), *texels = pinned + 1, *results = texels + ROUNDS;
    cudaStream_t stream = make_stream();
    cudaArray_t first = NULL;
    close_gate(stream);
    for (int round = 0; round < ROUNDS; round++) {
        tp_texture *texture;
        tp_texture_desc desc = one_texel(texels + round, stream);
        OK(tp_texture_create_async(&desc, &texture));
        if (round == 0) first = tp_texture_array(texture);
        EXPECT(tp_texture_array(texture) == first);
        sample_into(texture, pinned, results + round, stream);
        OK(tp_texture_destroy_async(texture, stream));
        texels[round] = (float)round + 1;
    }
    EXPECT(open_gate());
    CUDA(cudaStreamSynchronize(stream));
    for (int round = 0; round < ROUNDS; round++) NEAR(results[round], round + 1, 0);
    CUDA(cudaStreamDestroy(stream));
    CUDA(cudaFreeHost(pinned));
}

/* A texture of the same size is made at once, and would take over the array or the handle if it could. */
static void queued_work_reads_a_destroyed_texture(int way) {
    float *pinned = warmed_up();
    cudaStream_t busy = make_stream(), idle = make_stream();
    tp_texture *texture, *next;
    tp_texture_desc desc = one_texel((float[]){5}, idle), next_desc = one_texel((float[]){6}, idle);
    OK(tp_texture_create(&desc, &texture));
    unsigned long long handle = tp_texture_handle(texture);
    close_gate(busy);
    sample_into(texture, pinned, pinned + 1, busy);
    if (way == WAITING) open_gate_soon();
    destroy_by((Way)way, texture, busy);
    EXPECT(way != WAITING || (pinned[1] == 5 && !is_live(handle)));
    OK(tp_texture_create_async(&next_desc, &next));
    CUDA(cudaStreamSynchronize(idle));
    EXPECT(open_gate() == (way != WAITING));
    CUDA(cudaStreamSynchronize(busy));
    NEAR(pinned[1], 5, 0);
    tp_texture_destroy(next);
    EXPECT(!is_live(handle));
    CUDA(cudaStreamDestroy(busy));
    CUDA(cudaStreamDestroy(idle));
    CUDA(cudaFreeHost(pinned));
}

/* A view has no array of its own to free, and the promise holds for it too. */
static void destroying_a_view_waits(int variant) {
    (void)variant;
    tp_texture *view, *texture = make_texture(one_texel(NULL, NULL));
    cudaStream_t busy = make_stream();
    OK(tp_texture_view(texture, &(tp_texture_desc){0}, &view));
    close_gate(busy);
    open_gate_soon();
    tp_texture_destroy(view);
    EXPECT(!open_gate());
    CUDA(cudaStreamDestroy(busy));
}

static void the_owner_hears_when_its_memory_is_free(int by_limit) {
    static int calls;
    calls = 0;
    tp_texture *texture;
    OK(tp_texture_create(
        &(tp_texture_desc){.shape = TP_SHAPE_BUFFER, .width = 1, .device_data = device_memory(4)}, &texture));
    tp_set_keep_limit(by_limit ? 1 : 0);
    tp_texture_destroy_later(texture, count_call, &calls);
    tp_set_keep_limit(0);
    EXPECT(calls == by_limit);
    OK(tp_trim());
    EXPECT(calls == 1);
}

void test_lifetimes(void) {
    RUN(a_loop_on_one_stream_never_waits_and_allocates_once, 1);
    RUN(queued_work_reads_a_destroyed_texture, WAYS);
    RUN(destroying_a_view_waits, 1);
    RUN(the_owner_hears_when_its_memory_is_free, 2);
}

typedef struct Bystander {
    Way way;
    cudaStream_t stream;
    unsigned long long handle;
    tp_status status;
} Bystander;

/* All that a program does with a texture, on a stream that is not being captured. */
static int live_and_die(void *argument) {
    Bystander *job = argument;
    float texels[4] = {1, 2, 3, 6};
    tp_texture *texture = NULL, *view = NULL, *wrapper = NULL;
    tp_texture_desc reading = {.normalized_coords = true};
    job->status = tp_texture_create(&(tp_texture_desc){.width = 2,
                                                       .height = 2,
                                                       .normalized_coords = true,
                                                       .writable = true,
                                                       .build_mipmaps = true,
                                                       .data = texels,
                                                       .stream = job->stream},
                                    &texture);
    if (!job->status) job->status = tp_texture_view(texture, &reading, &view);
    if (!job->status) job->status = tp_texture_wrap(tp_texture_array(texture), &reading, &wrapper);
    if (!job->status) job->status = tp_texture_download(view, NULL, texels, job->stream);
    if (!job->status) job->status = tp_device_check();
    job->handle = tp_texture_handle(texture);
    destroy_by(job->way, wrapper, job->stream);
    destroy_by(job->way, view, job->stream);
    destroy_by(job->way, texture, job->stream);
    if (!job->status && job->way != WAITING) job->status = tp_trim();
    return 0;
}

static cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&ready, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return ready;
}

static void a_capture_goes_on_and_nothing_leaks(int variant) {
    bool other_thread = variant & 1, blocking = variant & 2;
    Bystander job = {.way = (Way)(variant / 4), .stream = make_stream()};
    cudaStream_t captured;
    thrd_t thread;
    CUDA(cudaStreamCreateWithFlags(&captured, blocking ? cudaStreamDefault : cudaStreamNonBlocking));
    CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    if (other_thread) {
        EXPECT(thrd_create(&thread, live_and_die, &job) == thrd_success);
        thrd_join(thread, NULL);
    } else {
        live_and_die(&job);
    }
    CUDA(cudaGraphExecDestroy(end_capture(captured)));
    EXPECT_THAT(job.status == TP_OK, "status %d: %s", job.status, tp_last_error());
    EXPECT(!is_live(job.handle));
    CUDA(cudaStreamDestroy(captured));
    CUDA(cudaStreamDestroy(job.stream));
}

static void what_would_end_a_capture_is_refused(int variant) {
    (void)variant;
    cudaStream_t stream;
    float texel = 1;
    tp_texture *made, *texture = make_texture(one_texel(&texel, NULL));
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    tp_texture_desc desc = one_texel(&texel, stream);
    REFUSED(tp_texture_create(&desc, &made), "Use tp_texture_create_async");
    REFUSED(tp_texture_upload(texture, NULL, &texel, NULL), "the capture of a blocking stream");
    CUDA(cudaGraphExecDestroy(end_capture(stream)));
    CUDA(cudaStreamDestroy(stream));
}

/* CUDA tells us from a thread of its own that a graph has gone. */
static void expect_freed_soon(unsigned long long handle) {
    for (int tries = 0; tries < 5000 && is_live(handle); tries++) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        OK(tp_trim());
    }
    EXPECT(!is_live(handle));
}

static void a_graph_keeps_its_texture(int way) {
    float *pinned = warmed_up();
    cudaStream_t stream = make_stream();
    tp_texture *texture;
    tp_texture_desc desc = one_texel(pinned + 1, stream);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(tp_texture_create_async(&desc, &texture));
    sample_into(texture, pinned, pinned + 2, stream);
    unsigned long long handle = tp_texture_handle(texture);
    destroy_by((Way)way, texture, stream);
    cudaGraphExec_t graph = end_capture(stream);
    OK(tp_trim());
    tp_texture *rival = make_texture(one_texel((float[]){-1}, NULL));
    for (int launch = 1; launch < 3; launch++) {
        pinned[1] = (float)launch;
        CUDA(cudaGraphLaunch(graph, stream));
        CUDA(cudaStreamSynchronize(stream));
        NEAR(pinned[2], launch, 0);
    }
    EXPECT(fetch_at(rival, 0) == -1 && is_live(handle));
    CUDA(cudaGraphExecDestroy(graph));
    expect_freed_soon(handle);
    CUDA(cudaStreamDestroy(stream));
    CUDA(cudaFreeHost(pinned));
}

static void a_graph_may_allocate_the_arrays(int interpolation) {
    enum { SIDE = 256 }; /* large enough to be copied by a kernel outside a capture */
    float *pinned = warmed_up(), *texels, *points;
    size_t bytes = sizeof *texels * SIDE * SIDE;
    cudaStream_t stream = make_stream();
    tp_texture *texture;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaMallocAsync((void **)&texels, bytes, stream));
    CUDA(cudaMallocAsync((void **)&points, 4 * sizeof *points, stream));
    CUDA(cudaMemsetAsync(texels, 0, bytes, stream));
    CUDA(cudaMemsetAsync(points, 0, 4 * sizeof *points, stream));
    CUDA(cudaMemcpyAsync(texels, pinned, sizeof *texels, cudaMemcpyDefault, stream));
    OK(tp_texture_create_async(
        &(tp_texture_desc){.width = SIDE, .height = SIDE, .data = texels, .stream = stream}, &texture));
    OK(tp_sample(texture, &(tp_sample_desc){.count = 1,
                                            .coords = points,
                                            .out = points + 2,
                                            .stream = stream,
                                            .interpolation = (tp_interpolation)interpolation}));
    OK(tp_warp(&(tp_warp_desc){.image.data = texels,
                               .size = {SIDE, SIDE},
                               .coords.data = points,
                               .out.data = points + 3,
                               .out_size = {1},
                               .stream = stream}));
    OK(tp_resample(texture,
                   &(tp_resample_desc){.width = 1, .height = 1, .out = points + 1, .stream = stream}));
    OK(tp_texture_download(texture, &(tp_region){.width = 1, .height = 1}, points, stream));
    CUDA(cudaMemcpyAsync(pinned + 1, points, 4 * sizeof *points, cudaMemcpyDefault, stream));
    CUDA(cudaFreeAsync(texels, stream));
    CUDA(cudaFreeAsync(points, stream));
    cudaGraphExec_t graph = end_capture(stream);
    for (int launch = 1; launch < 3; launch++) {
        pinned[0] = (float)launch;
        CUDA(cudaGraphLaunch(graph, stream));
        CUDA(cudaStreamSynchronize(stream));
        for (int i = 1; i <= 4; i++) NEAR(pinned[i], launch, 0);
    }
    unsigned long long handle = tp_texture_handle(texture);
    tp_texture_destroy(texture);
    CUDA(cudaGraphExecDestroy(graph));
    expect_freed_soon(handle);
    CUDA(cudaStreamDestroy(stream));
    CUDA(cudaFreeHost(pinned));
}

void test_captures(void) {
    RUN(a_graph_may_allocate_the_arrays, 3);
    RUN(a_capture_goes_on_and_nothing_leaks, 4 * WAYS);
    RUN(what_would_end_a_capture_is_refused, 1);
    RUN(a_graph_keeps_its_texture, WAYS);
}
