/* A second context on the same GPU. Each context numbers its textures from 1, so the two that these tests
 * make have the same handle, and a call that runs in the wrong context finds the wrong one. */
#include "driver.h"
#include "streams.h"

#include <threads.h>

enum { DECOY = 1, OWN = 2 };

typedef struct Pair {
    CUcontext decoy_context, own_context;
    tp_texture *decoy, *own;
    float *pinned; /* a coordinate, and a result */
    bool enter_decoy_context;
    tp_status status;
    CUcontext left_in;
} Pair;

static tp_texture *make_constant(float value) {
    tp_texture *texture;
    OK(tp_texture_create(&(tp_texture_desc){.shape = TP_SHAPE_1D, .width = 1, .data = &value}, &texture));
    return texture;
}

static tp_status sample_pinned(const tp_texture *texture, float *pinned, cudaStream_t stream) {
    return tp_sample(texture,
                     &(tp_sample_desc){.count = 1, .coords = pinned, .out = pinned + 1, .stream = stream});
}

/* Leaves the decoy's context current. Loading a kernel may wait for the device, so that is got over with. */
static Pair make_pair(void) {
    Pair pair = {.decoy_context = push_new_context(), .decoy = make_constant(DECOY)};
    CUDA(cudaHostAlloc((void **)&pair.pinned, 2 * sizeof(float), cudaHostAllocPortable));
    pair.pinned[0] = 0;
    pair.own_context = push_new_context();
    pair.own = make_constant(OWN);
    OK(sample_pinned(pair.own, pair.pinned, NULL));
    CUDA(cudaDeviceSynchronize());
    DRIVER(cuCtxPopCurrent, &pair.own_context);
    pair.pinned[1] = 0;
    EXPECT(tp_texture_handle(pair.own) == tp_texture_handle(pair.decoy));
    EXPECT(tp_texture_context(pair.own) == pair.own_context && tp_texture_device(pair.own) == 0);
    return pair;
}

static void end_pair(Pair *pair) {
    tp_texture_destroy(pair->own);
    OK(sample_pinned(pair->decoy, pair->pinned, NULL));
    CUDA(cudaDeviceSynchronize());
    NEAR(pair->pinned[1], DECOY, 0);
    tp_texture_destroy(pair->decoy);
    CUDA(cudaFreeHost(pair->pinned));
    DRIVER(cuCtxDestroy, pair->own_context);
    DRIVER(cuCtxDestroy, pair->decoy_context);
}

static int sample_and_destroy(void *argument) {
    Pair *pair = argument;
    if (pair->enter_decoy_context) DRIVER_FUNCTION(cuCtxSetCurrent)(pair->decoy_context);
    pair->status = sample_pinned(pair->own, pair->pinned, NULL);
    tp_texture_destroy(pair->own);
    pair->own = NULL;
    pair->left_in = current_context();
    return 0;
}

static void another_thread_reads_and_frees_the_right_texture(int enter_decoy_context) {
    Pair pair = make_pair();
    unsigned long long handle = tp_texture_handle(pair.own);
    pair.enter_decoy_context = enter_decoy_context;
    thrd_t thread;
    EXPECT(thrd_create(&thread, sample_and_destroy, &pair) == thrd_success);
    thrd_join(thread, NULL);
    EXPECT(pair.status == TP_OK && pair.left_in == (enter_decoy_context ? pair.decoy_context : NULL));
    NEAR(pair.pinned[1], OWN, 0);

    DRIVER(cuCtxPushCurrent, pair.own_context);
    pair.own = make_constant(OWN);
    EXPECT(tp_texture_handle(pair.own) == handle); /* it was free again */
    DRIVER(cuCtxPopCurrent, &pair.own_context);
    end_pair(&pair);
}

/* The texel is set only after both calls have returned, and the caller waits for its own stream alone. */
static void a_stream_of_another_context_orders_the_work(int use_default) {
    Pair pair = make_pair();
    cudaStream_t stream = use_default ? cudaStreamLegacy : make_stream();
    close_gate(stream);
    OK(tp_texture_upload(pair.own, NULL, pair.pinned + 1, stream));
    OK(tp_texture_download(pair.own, NULL, pair.pinned, stream));
    OK(sample_pinned(pair.own, pair.pinned, stream));
    pair.pinned[1] = 7;
    EXPECT(open_gate());
    CUDA(cudaStreamSynchronize(stream));
    EXPECT(pair.pinned[0] == 7 && pair.pinned[1] == 7 && current_context() == pair.decoy_context);
    end_pair(&pair);
}

static void a_capture_in_another_context_is_refused_and_goes_on(int variant) {
    (void)variant;
    Pair pair = make_pair();
    cudaStream_t stream = make_stream();
    cudaGraph_t graph;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REFUSED(sample_pinned(pair.own, pair.pinned, stream), "belongs to another context");
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphDestroy(graph));
    end_pair(&pair);
}

/* The next context often gets the address of the one that was destroyed. */
static void a_texture_that_outlives_its_context_harms_no_other(int variant) {
    (void)variant;
    CUcontext gone = push_new_context();
    tp_texture *orphan = make_constant(OWN);
    DRIVER(cuCtxDestroy, gone);
    Pair pair = make_pair();
    REFUSED(sample_pinned(orphan, pair.pinned, NULL), "context was destroyed");
    tp_texture_destroy(orphan);
    end_pair(&pair);
}

static int create_on_device_0(void *argument) {
    Pair *pair = argument;
    pair->status =
        tp_texture_create(&(tp_texture_desc){.width = 1, .height = 1, .has_device = true}, &pair->own);
    pair->left_in = current_context();
    return 0;
}

static void naming_a_device_leaves_the_thread_alone(int variant) {
    (void)variant;
    Pair pair = {0};
    thrd_t thread;
    EXPECT(thrd_create(&thread, create_on_device_0, &pair) == thrd_success);
    thrd_join(thread, NULL);
    EXPECT(pair.status == TP_OK && tp_texture_context(pair.own) == current_context());
    EXPECT(!pair.left_in);
    tp_texture_destroy(pair.own);
    REFUSED(tp_texture_create(&(tp_texture_desc){.width = 1, .height = 1, .has_device = true, .device = 99},
                              &pair.own),
            "device is 99");

    int device;
    OK(tp_pointer_device(device_memory(1), &device));
    EXPECT(device == 0);
    OK(tp_pointer_device(&device, &device));
    EXPECT(device == -1);
}

void test_contexts(void) {
    RUN(naming_a_device_leaves_the_thread_alone, 1);
    RUN(another_thread_reads_and_frees_the_right_texture, 2);
    RUN(a_stream_of_another_context_orders_the_work, 2);
    RUN(a_capture_in_another_context_is_refused_and_goes_on, 1);
}

/* This leaves an array in a context that it destroys, which compute-sanitizer reports as a leak. */
void test_orphans(void) {
    RUN(a_texture_that_outlives_its_context_harms_no_other, 1);
}
