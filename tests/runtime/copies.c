/* Regions, pitches and streams. */
#include "model.h"

#include <stdatomic.h>
#include <threads.h>

static tp_region random_region(const Model *model, uint64_t *seed) {
    tp_region region = {.level = random_below(seed, model->desc.levels)};
    size_t *starts[] = {&region.x, &region.y, &region.slice},
           *counts[] = {&region.width, &region.height, &region.slices};
    for (int axis = 0; axis < 3; axis++) {
        size_t size = model->levels[region.level].size[axis];
        *starts[axis] = random_below(seed, size);
        *counts[axis] = 1 + random_below(seed, size - *starts[axis]);
    }
    region.pitch_bytes = region.width * model->texel_bytes + random_below(seed, 9);
    region.slice_pitch_bytes = region.pitch_bytes * (region.height + random_below(seed, 3));
    return region;
}

static void copy_in_model(const Model *model, const tp_region *region, unsigned char *memory, bool upload) {
    const Level *level = &model->levels[region->level];
    for (size_t slice = 0; slice < region->slices; slice++)
        for (size_t y = 0; y < region->height; y++) {
            size_t texel =
                ((region->slice + slice) * level->size[1] + region->y + y) * level->size[0] + region->x;
            unsigned char *inside = level->data + texel * model->texel_bytes;
            unsigned char *outside = memory + slice * region->slice_pitch_bytes + y * region->pitch_bytes;
            memcpy(upload ? inside : outside, upload ? outside : inside, region->width * model->texel_bytes);
        }
}

static void regions_touch_their_own_bytes_alone(int variant) {
    static const tp_format formats[] = {TP_FORMAT_U8, TP_FORMAT_F16X2, TP_FORMAT_F32X4};
    tp_shape shape = (tp_shape)(variant / 3 % SHAPES);
    bool one_row = variant >= SHAPES * 3 && (shape == TP_SHAPE_2D_LAYERED || shape == TP_SHAPE_3D);
    bool mipmapped = shape < TP_SHAPE_BUFFER && variant % 3;
    Model model = make_model((tp_texture_desc){.shape = shape,
                                               .format = formats[variant % 3],
                                               .width = one_row ? 22 : 0,
                                               .height = one_row,
                                               .levels = mipmapped ? MODEL_LEVELS : 1,
                                               .normalized_coords = mipmapped});
    uint64_t seed = (uint64_t)variant;
    for (int round = 0; round < 16; round++) {
        bool upload = round & 1, on_device = round & 2;
        tp_region region = random_region(&model, &seed);
        size_t bytes = region.slice_pitch_bytes * region.slices;
        unsigned char *memory = host_memory(bytes);
        if (upload) {
            for (size_t i = 0; i < bytes; i++) memory[i] = (unsigned char)random_bits(&seed);
            OK(tp_texture_upload(model.texture, &region, on_device ? to_device(memory, bytes) : memory,
                                 NULL));
            copy_in_model(&model, &region, memory, true);
        } else {
            void *got = on_device ? device_memory(bytes) : host_memory(bytes);
            OK(tp_texture_download(model.texture, &region, got, NULL));
            copy_in_model(&model, &region, memory, false);
            EXPECT(memcmp(on_device ? to_host(got, bytes) : got, memory, bytes) == 0);
        }
    }
    for (size_t index = 0; index < model.desc.levels; index++) {
        const Level *level = &model.levels[index];
        void *got = host_memory(level->bytes);
        OK(tp_texture_download(model.texture, &(tp_region){.level = index}, got, NULL));
        EXPECT(memcmp(got, level->data, level->bytes) == 0);
    }
}

static void data_may_have_a_pitch_and_be_on_the_device(int on_device) {
    const uint8_t rows[][3] = {{1, 2, 0}, {3, 4, 0}, {5, 6, 0}, {7, 8, 0}};
    uint8_t got[8];
    tp_texture *texture =
        make_texture((tp_texture_desc){.shape = TP_SHAPE_3D,
                                       .format = TP_FORMAT_U8,
                                       .width = 2,
                                       .height = 2,
                                       .depth = 2,
                                       .data = on_device ? to_device(rows, sizeof rows) : (const void *)rows,
                                       .pitch_bytes = 3});
    OK(tp_texture_download(texture, NULL, got, NULL));
    EXPECT(memcmp(got, "\1\2\3\4\5\6\7\10", 8) == 0);
    OK(tp_texture_download(texture, &(tp_region){.x = 1, .slice = 1}, got, NULL));
    EXPECT(memcmp(got, "\6\10\3", 3) == 0);
}

static void bad_regions_are_refused(int variant) {
    (void)variant;
    tp_texture *texture =
        make_model((tp_texture_desc){.shape = TP_SHAPE_2D_LAYERED, .levels = 2, .normalized_coords = true})
            .texture;
#define UPLOAD(...) tp_texture_upload(texture, &(tp_region){__VA_ARGS__}, "", NULL)
    REFUSED(UPLOAD(.level = 2), "region.level is 2");
    REFUSED(UPLOAD(.level = 1, .x = 11), "region.x is 11");
    REFUSED(UPLOAD(.y = 3, .height = 11), "only 10");
    REFUSED(UPLOAD(.slice = 1, .slices = SIZE_MAX), "region.slices is");
    REFUSED(UPLOAD(.pitch_bytes = 22), "a row's 88 bytes");
    REFUSED(UPLOAD(.slice_pitch_bytes = 88 * 13 + 1), "whole number");
    REFUSED(UPLOAD(.slice_pitch_bytes = 88), "slice_pitch_bytes is 88");
    REFUSED(tp_texture_download(texture, NULL, NULL, NULL), "data is NULL");
}

static atomic_bool gate_open, gate_timed_out;

static void wait_at_gate(void *unused) {
    (void)unused;
    for (int waited = 0; !gate_open; waited++) {
        if (waited == 10000) gate_timed_out = gate_open = true;
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

/* Uploads pinned[0..3], builds level 1, and leaves three readings of it in pinned[4..6]. */
static void queue_chain(tp_texture *texture, float *pinned, const float *coords, cudaStream_t stream) {
    OK(tp_texture_upload(texture, NULL, pinned, stream));
    OK(tp_texture_build_mipmaps(texture, stream));
    OK(tp_texture_download(texture, &(tp_region){.level = 1}, pinned + 4, stream));
    OK(tp_sample(texture, &(tp_sample_desc){
                              .count = 1, .coords = coords, .lod = 1, .out = pinned + 5, .stream = stream}));
    OK(tp_resample(texture, &(tp_resample_desc){
                                .width = 1, .height = 1, .lod = 1, .out = pinned + 6, .stream = stream}));
}

/* The texels are set only after every call has returned, so work that ran early or elsewhere reads zeros. */
static void work_waits_for_its_stream(int as_graph) {
    tp_texture *texture =
        make_texture((tp_texture_desc){.width = 2, .height = 2, .levels = 2, .normalized_coords = true});
    const float *coords = to_device((float[]){0.5F, 0.5F}, 2 * sizeof(float));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready = NULL;
    float *pinned;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMallocHost((void **)&pinned, 7 * sizeof *pinned));
    memset(pinned, 0, 7 * sizeof *pinned);
    queue_chain(texture, pinned, coords,
                stream); /* loading a kernel for the first time may wait for the device */
    CUDA(cudaStreamSynchronize(stream));

    gate_open = false;
    CUDA(as_graph ? cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)
                  : cudaLaunchHostFunc(stream, wait_at_gate, NULL));
    queue_chain(texture, pinned, coords, stream);
    memcpy(pinned, (float[]){1, 2, 3, 6}, 4 * sizeof *pinned);
    gate_open = true;
    if (as_graph) {
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphInstantiate(&ready, graph, 0));
        CUDA(cudaGraphDestroy(graph));
        CUDA(cudaGraphLaunch(ready, stream));
    }
    CUDA(cudaStreamSynchronize(stream));
    EXPECT(!gate_timed_out);
    for (int i = 4; i < 7; i++) NEAR(pinned[i], 3, 0);
    if (ready) CUDA(cudaGraphExecDestroy(ready));
    CUDA(cudaFreeHost(pinned));
    CUDA(cudaStreamDestroy(stream));
}

void test_copies(void) {
    RUN(regions_touch_their_own_bytes_alone, SHAPES * 6);
    RUN(data_may_have_a_pitch_and_be_on_the_device, 2);
    RUN(bad_regions_are_refused, 1);
}

void test_streams(void) {
    RUN(work_waits_for_its_stream, 2);
}
