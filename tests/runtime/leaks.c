/* Textures that fail to be made, and many that come and go, leave nothing behind. */
#include "counted.h"
#include "harness.h"

#include <stdio.h>

typedef struct Usage {
    long objects, host_bytes;
} Usage;

static Usage usage(void) {
    return (Usage){live_objects, host_bytes_in_use()};
}

/* The driver's own tables may grow a little. The smallest leak, one allocation a cycle, takes 32 bytes each.
 */
static void expect_no_loss(Usage before, long cycles) {
    long objects = usage().objects - before.objects, host = usage().host_bytes - before.host_bytes;
    printf("%ld cycles lost %ld CUDA objects, and %ld bytes on the host\n", cycles, objects, host);
    EXPECT(objects == 0 && host < cycles * 16);
}

static void run_out_of_memory(void) {
    tp_texture *texture;
    tp_texture_desc huge = {.shape = TP_SHAPE_2D_LAYERED,
                            .format = TP_FORMAT_F32X4,
                            .width = 16384,
                            .height = 16384,
                            .layers = 2048};
    expect_refusal(__FILE__, __LINE__, tp_texture_create(&huge, &texture), TP_ERROR_OUT_OF_MEMORY,
                   "out of memory");
}

static void fail_to_create(cudaStream_t capturing) {
    tp_texture *texture;
    /* This fails last of all, at the copy: a stream that is being captured cannot be waited for. */
    static const float texels[64 * 64];
    cudaGraph_t graph = NULL;
    CUDA(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeRelaxed));
    tp_status status = tp_texture_create(
        &(tp_texture_desc){.width = 64, .height = 64, .writable = true, .data = texels, .stream = capturing},
        &texture);
    if (cudaStreamEndCapture(capturing, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    (void)cudaGetLastError();
    expect_refusal(__FILE__, __LINE__, status, TP_ERROR_INVALID, "is being captured");
    EXPECT(!texture);
}

static void a_failed_create_leaks_nothing(int variant) {
    (void)variant;
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    make_texture((tp_texture_desc){.width = 1, .height = 1});
    for (int i = 0; i < 20; i++) fail_to_create(stream);
    run_out_of_memory();
    Usage before = usage();
    for (int i = 0; i < 500; i++) fail_to_create(stream);
    for (int i = 0; i < 20; i++) run_out_of_memory();
    expect_no_loss(before, 500);
    CUDA(cudaStreamDestroy(stream));
}

static void create_and_destroy(size_t cycles) {
    static const float texels[6 * 8 * 8];
    static const tp_texture_desc descs[] = {
        {.width = 8, .height = 8, .data = texels},
        {.shape = TP_SHAPE_2D_LAYERED, .width = 8, .height = 8, .layers = 2, .writable = true},
        {.shape = TP_SHAPE_3D, .width = 8, .height = 8, .depth = 4},
        {.shape = TP_SHAPE_CUBEMAP, .width = 8, .levels = 4, .writable = true},
    };
    for (size_t cycle = 0; cycle < cycles; cycle++) {
        tp_texture *texture, *view = NULL;
        OK(tp_texture_create(&descs[cycle % COUNT(descs)], &texture));
        if (cycle % 3 == 0)
            OK(tp_texture_view(texture, &(tp_texture_desc){.filter = TP_FILTER_LINEAR}, &view));
        tp_texture_destroy(texture);
        tp_texture_destroy(view);
    }
}

static void many_cycles_lose_no_memory(int variant) {
    (void)variant;
    /* While one array lives the driver keeps its block of memory, and a cycle needs no system call. */
    make_texture((tp_texture_desc){.width = 8, .height = 8});
    create_and_destroy(1000);
    Usage before = usage();
    create_and_destroy(10000);
    expect_no_loss(before, 10000);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (tp_device_check() == TP_ERROR_NO_DEVICE) skip_group(tp_last_error());
    RUN(a_failed_create_leaks_nothing, 1);
    RUN(many_cycles_lose_no_memory, 1);
    return finish_tests();
}
