/* The edges of the device: its limits, running out of memory, and leaks. */
#include "model.h"

#include <malloc.h>
#include <stdio.h>

enum { PLAIN, WRITABLE, MIPMAPPED, GATHER, USES };

/* Each size on its own, so that the texture stays small. */
static void what_the_limits_allow_can_be_made(int variant) {
    int use = variant % USES;
    tp_texture_desc base = {.shape = (tp_shape)(variant / USES),
                            .format = TP_FORMAT_U8,
                            .writable = use == WRITABLE,
                            .levels = use == MIPMAPPED ? 2 : 1,
                            .normalized_coords = use == MIPMAPPED,
                            .gather = use == GATHER};
    if ((base.shape >= TP_SHAPE_BUFFER && use != PLAIN) || (use == GATHER && base.shape != TP_SHAPE_2D))
        return;
    tp_limits limits;
    OK(tp_texture_limits(&base, &limits));
    bool cubemap = base.shape == TP_SHAPE_CUBEMAP || base.shape == TP_SHAPE_CUBEMAP_LAYERED;
    base.width = 2;
    base.height = !cubemap;
    base.depth = base.layers = 1;
    if (base.shape >= TP_SHAPE_BUFFER) base.device_data = device_memory(limits.width + 64 * limits.height);

    const size_t most[] = {limits.width, cubemap ? 1 : limits.height, limits.depth, limits.layers};
    for (int axis = 0; axis < 4; axis++) {
        if (most[axis] == 1) continue;
        tp_texture_desc desc = base;
        size_t *sizes[] = {&desc.width, &desc.height, &desc.depth, &desc.layers};
        *sizes[axis] = most[axis];
        if (desc.shape == TP_SHAPE_PITCHED_2D) desc.pitch_bytes = desc.width / 32 * 32 + 32;
        tp_texture *texture;
        tp_status status = tp_texture_create(&desc, &texture); /* the largest cubemap takes gigabytes */
        EXPECT_THAT(status == TP_OK || status == TP_ERROR_OUT_OF_MEMORY, "axis %d at %zu: %s", axis,
                    most[axis], tp_last_error());
        tp_texture_destroy(texture);

        if (desc.shape == TP_SHAPE_3D && axis == 2)
            desc.width = limits.width; /* a narrow one may be deeper */
        ++*sizes[axis];
        expect_refusal(__FILE__, __LINE__, tp_texture_create(&desc, &texture), TP_ERROR_LIMIT,
                       "this device allows at most");
    }
}

typedef struct Usage {
    size_t device_free, host_used;
} Usage;

static Usage usage(void) {
    size_t available, total;
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemGetInfo(&available, &total));
    struct mallinfo2 heap = mallinfo2();
    return (Usage){available, heap.uordblks + heap.hblkhd};
}

/* The driver's own tables may grow a little. The smallest leak, one allocation a cycle, takes 32 bytes each.
 */
static void expect_no_loss(Usage before, size_t cycles) {
    Usage after = usage();
    long device = (long)before.device_free - (long)after.device_free,
         host = (long)after.host_used - (long)before.host_used;
    printf("%zu cycles lost %ld bytes on the device and %ld on the host\n", cycles, device, host);
    EXPECT(device <= 0 && host < (long)cycles * 8);
}

static void fail_to_create(cudaStream_t capturing) {
    tp_texture *texture;
    tp_texture_desc huge = {.shape = TP_SHAPE_2D_LAYERED,
                            .format = TP_FORMAT_F32X4,
                            .width = 16384,
                            .height = 16384,
                            .layers = 2048};
    expect_refusal(__FILE__, __LINE__, tp_texture_create(&huge, &texture), TP_ERROR_OUT_OF_MEMORY,
                   "out of memory");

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
    Usage before = usage();
    for (int i = 0; i < 500; i++) fail_to_create(stream);
    expect_no_loss(before, 500);
    CUDA(cudaStreamDestroy(stream));
}

static void a_short_chain_of_levels_is_counted(int variant) {
    (void)variant;
    Model model = make_model((tp_texture_desc){.levels = 2, .normalized_coords = true});
    tp_texture *wrapper;
    OK(tp_texture_wrap_mipmapped(tp_texture_mipmapped_array(model.texture),
                                 &(tp_texture_desc){.normalized_coords = true}, &wrapper));
    EXPECT(tp_texture_level_array(wrapper, 1) && !tp_texture_level_array(wrapper, 2));
    tp_texture_destroy(wrapper);
}

/* These make CUDA calls fail on purpose, which compute-sanitizer reports. */
void test_limits(void) {
    RUN(what_the_limits_allow_can_be_made, SHAPES * USES);
    RUN(a_failed_create_leaks_nothing, 1);
    RUN(a_short_chain_of_levels_is_counted, 1);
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
    create_and_destroy(100000);
    expect_no_loss(before, 100000);
}

void test_cycles(void) {
    RUN(many_cycles_lose_no_memory, 1);
}
