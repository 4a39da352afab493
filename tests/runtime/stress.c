/* test_runtime_stress SECONDS: eight threads create, sample and destroy, on their own streams and in two
 * contexts, while another captures graphs in both. Any wrong value, ended capture or leak fails it. */
#include "counted.h"
#include "driver.h"
#include "streams.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

enum { WORKERS = 8, CONTEXTS = 2, POINTS = 64, MOST_TEXELS = 320 * 256, BATCH = 4 };

static atomic_long rounds, captures, problems;

typedef struct Worker {
    uint64_t seed;
    CUcontext context;
    cudaStream_t stream;
    float *ramp;             /* on the device: element i holds i */
    float *coords, *results; /* pinned */
} Worker;

static atomic_bool stop;
static CUcontext contexts[CONTEXTS];
static _Atomic(tp_texture *) hand_over; /* an idle texture, which the next thread to come by destroys */

static bool holds(bool condition, const char *what) {
    if (!condition && problems++ < 10) printf("%s. The last error: %s\n", what, tp_last_error());
    return condition;
}
#define HOLDS(condition) holds(condition, #condition)

/* Point i lies on texel i, which holds `first` + i. A texture that is mistaken for another gives another
 * `first`. */
static tp_texture *create_and_sample(Worker *worker, bool async, size_t first, float *results) {
    static const size_t widths[] = {64, 128, 320}, heights[] = {1, 8, 256};
    size_t size = random_below(&worker->seed, COUNT(widths));
    tp_texture *texture = NULL, *view = NULL;
    tp_texture_desc desc = {.width = widths[size],
                            .height = heights[size],
                            .data = worker->ramp + first,
                            .stream = worker->stream};
    HOLDS((async ? tp_texture_create_async(&desc, &texture) : tp_texture_create(&desc, &texture)) == TP_OK);
    if (random_below(&worker->seed, 4) == 0 &&
        HOLDS(tp_texture_view(texture, &(tp_texture_desc){0}, &view) == TP_OK)) {
        HOLDS(tp_texture_destroy_async(texture, worker->stream) == TP_OK);
        texture = view;
    }
    HOLDS(tp_sample(texture, &(tp_sample_desc){.count = POINTS,
                                               .coords = worker->coords,
                                               .out = results,
                                               .stream = worker->stream}) == TP_OK);
    return texture;
}

static void check_results(const float *results, size_t first) {
    for (size_t point = 0; point < POINTS && HOLDS(results[point] == (float)(first + point));) point++;
}

static void destroy_somehow(Worker *worker, tp_texture *texture) {
    size_t way = random_below(&worker->seed, 64);
    if (way == 0)
        tp_texture_destroy(texture);
    else if (way < 16)
        tp_texture_destroy_later(texture, NULL, NULL);
    else
        HOLDS(tp_texture_destroy_async(texture, worker->stream) == TP_OK);
}

/* The program's own waits would end the other thread's captures, unless it relaxes its mode. It does so only
 * for these, so that the library has to look after itself. */
static void wait_for(cudaStream_t stream) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    HOLDS(cudaStreamSynchronize(stream) == cudaSuccess);
    cudaThreadExchangeStreamCaptureMode(&mode);
}

static int work(void *argument) {
    Worker *worker = argument;
    DRIVER_FUNCTION(cuCtxSetCurrent)(worker->context);
    while (!stop && !problems) {
        size_t firsts[BATCH];
        tp_texture *texture = NULL;
        for (size_t i = 0; i < BATCH; i++, rounds++) {
            destroy_somehow(worker, texture);
            firsts[i] = random_below(&worker->seed, MOST_TEXELS);
            texture = create_and_sample(worker, random_below(&worker->seed, 8), firsts[i],
                                        worker->results + i * POINTS);
        }
        wait_for(worker->stream);
        for (size_t i = 0; i < BATCH; i++) check_results(worker->results + i * POINTS, firsts[i]);
        destroy_somehow(worker, atomic_exchange(&hand_over, texture));
        HOLDS(current_context() == worker->context);
    }
    return 0;
}

static void capture_once(Worker *worker) {
    size_t first = random_below(&worker->seed, MOST_TEXELS);
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    DRIVER_FUNCTION(cuCtxSetCurrent)(worker->context);
    HOLDS(cudaStreamBeginCapture(worker->stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    destroy_somehow(worker, create_and_sample(worker, true, first, worker->results));
    thrd_sleep(&(struct timespec){.tv_nsec = 2000000}, NULL); /* so that a capture is open most of the time */
    if (!HOLDS(cudaStreamEndCapture(worker->stream, &graph) == cudaSuccess)) return;
    if (!HOLDS(cudaGraphInstantiate(&ready, graph, 0) == cudaSuccess)) return;
    HOLDS(cudaGraphLaunch(ready, worker->stream) == cudaSuccess);
    wait_for(worker->stream);
    check_results(worker->results, first);
    HOLDS(cudaGraphExecDestroy(ready) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
    captures++;
}

static int capture(void *workers) {
    for (size_t turn = 0; !stop && !problems; turn++) capture_once((Worker *)workers + turn % CONTEXTS);
    return 0;
}

static Worker make_worker(size_t index) {
    static float ramp[2 * MOST_TEXELS];
    for (size_t i = 0; i < COUNT(ramp); i++) ramp[i] = (float)i;
    Worker worker = {.seed = index, .context = contexts[index % CONTEXTS]};
    DRIVER(cuCtxSetCurrent, worker.context);
    worker.stream = make_stream();
    worker.ramp = to_device(ramp, sizeof ramp);
    CUDA(cudaMallocHost((void **)&worker.coords, sizeof(float) * POINTS * (2 + BATCH)));
    worker.results = worker.coords + (size_t)2 * POINTS;
    for (size_t point = 0; point < POINTS; point++)
        memcpy(worker.coords + 2 * point, (float[]){(float)point, 0}, 2 * sizeof(float));
    return worker;
}

/* CUDA tells the library from a thread of its own that a graph has gone, so the last ones may take a moment.
 */
static void free_what_is_kept(void) {
    tp_texture_destroy(atomic_exchange(&hand_over, NULL));
    for (size_t tries = 0; tries < 2000 && live_objects; tries++) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        DRIVER(cuCtxSetCurrent, contexts[tries % CONTEXTS]);
        OK(tp_trim());
    }
}

/* Returns how much of the host's heap is in use afterwards. */
static long run_for(Worker *workers, time_t seconds) {
    thrd_t threads[WORKERS + 1];
    stop = false;
    for (size_t i = 0; i <= WORKERS; i++)
        EXPECT(thrd_create(&threads[i], i < WORKERS ? work : capture, &workers[i]) == thrd_success);
    thrd_sleep(&(struct timespec){.tv_sec = seconds}, NULL);
    stop = true;
    for (size_t i = 0; i <= WORKERS; i++) thrd_join(threads[i], NULL);
    free_what_is_kept();
    return host_bytes_in_use();
}

static time_t seconds_to_run;

static void threads_contexts_and_captures_get_along(int variant) {
    (void)variant;
    Worker workers[WORKERS + CONTEXTS];
    contexts[0] = current_context();
    contexts[1] = push_new_context();
    for (size_t i = 0; i < COUNT(workers); i++) workers[i] = make_worker(i);
    long warm = run_for(workers, 1), growth = run_for(workers, seconds_to_run) - warm;
    printf(
        "%ld textures and %ld graphs: %ld problems, %ld CUDA objects left, and %ld bytes more on the host\n",
        (long)rounds, (long)captures, (long)problems, (long)live_objects, growth);
    EXPECT(!problems && !live_objects && rounds > WORKERS && captures > CONTEXTS);
    EXPECT(growth < (1 << 20) + 8 * rounds); /* the driver's own tables grow to the most that was ever live */
}

int main(int argc, char **argv) {
    seconds_to_run = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
    if (tp_device_check() == TP_ERROR_NO_DEVICE) skip_group(tp_last_error());
    RUN(threads_contexts_and_captures_get_along, 1);
    return finish_tests();
}
