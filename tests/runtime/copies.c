/* Regions, pitches and streams. */
#include "model.h"
#include "streams.h"

/* Counted in blocks. Half of the regions have pitches that keep the texels aligned, as the kernels need. */
static tp_region random_blocks(const Model *model, uint64_t *seed) {
    tp_region region = {.level = random_below(seed, model->desc.levels)};
    const Level *level = &model->levels[region.level];
    const size_t sizes[] = {level->columns, level->rows, level->size[2]},
                 block_bytes = model->format.block_bytes;
    size_t *starts[] = {&region.x, &region.y, &region.slice},
           *counts[] = {&region.width, &region.height, &region.slices};
    for (int axis = 0; axis < 3; axis++) {
        *starts[axis] = random_below(seed, sizes[axis]);
        *counts[axis] = 1 + random_below(seed, sizes[axis] - *starts[axis]);
    }
    region.pitch_bytes =
        region.width * block_bytes + random_below(seed, 9) * (random_below(seed, 2) ? block_bytes : 1);
    region.slice_pitch_bytes = region.pitch_bytes * (region.height + random_below(seed, 3));
    return region;
}

static size_t at_most(size_t value, size_t most) {
    return value < most ? value : most;
}

static tp_region in_texels(const Model *model, tp_region region) {
    const size_t *size = model->levels[region.level].size;
    region.x *= model->format.block_width;
    region.y *= model->format.block_height;
    region.width = at_most(region.width * model->format.block_width, size[0] - region.x);
    region.height = at_most(region.height * model->format.block_height, size[1] - region.y);
    return region;
}

static void copy_in_model(const Model *model, const tp_region *blocks, unsigned char *memory, bool upload) {
    const Level *level = &model->levels[blocks->level];
    for (size_t slice = 0; slice < blocks->slices; slice++)
        for (size_t y = 0; y < blocks->height; y++) {
            size_t block =
                ((blocks->slice + slice) * level->rows + blocks->y + y) * level->columns + blocks->x;
            unsigned char *inside = level->data + block * model->format.block_bytes;
            unsigned char *outside = memory + slice * blocks->slice_pitch_bytes + y * blocks->pitch_bytes;
            memcpy(upload ? inside : outside, upload ? outside : inside,
                   blocks->width * model->format.block_bytes);
        }
}

static void copy_both_ways(const Model *model, const tp_region *blocks, bool upload, bool on_device,
                           uint64_t *seed) {
    tp_region region = in_texels(model, *blocks);
    size_t bytes = region.slice_pitch_bytes * region.slices;
    unsigned char *memory = host_memory(bytes);
    if (upload) {
        for (size_t i = 0; i < bytes; i++) memory[i] = (unsigned char)random_bits(seed);
        OK(tp_texture_upload(model->texture, &region, on_device ? to_device(memory, bytes) : memory, NULL));
        copy_in_model(model, blocks, memory, true);
    } else {
        void *got = on_device ? device_memory(bytes) : host_memory(bytes);
        OK(tp_texture_download(model->texture, &region, got, NULL));
        copy_in_model(model, blocks, memory, false);
        EXPECT(memcmp(on_device ? to_host(got, bytes) : got, memory, bytes) == 0);
    }
}

static void expect_the_models_texels(const Model *model) {
    for (size_t index = 0; index < model->desc.levels; index++) {
        const Level *level = &model->levels[index];
        void *got = host_memory(level->bytes);
        OK(tp_texture_download(model->texture, &(tp_region){.level = index}, got, NULL));
        EXPECT(memcmp(got, level->data, level->bytes) == 0);
    }
}

/* One for each size of block. */
static const tp_format copied_formats[] = {TP_FORMAT_U8,        TP_FORMAT_SNORM8X2, TP_FORMAT_F16X2,
                                           TP_FORMAT_UNORM16X4, TP_FORMAT_F32X4,    TP_FORMAT_BC4,
                                           TP_FORMAT_BC7};
enum { PLAIN, ONE_ROW, WRITABLE, STYLES };

static void regions_touch_their_own_bytes_alone(int variant) {
    int style = variant % STYLES;
    tp_shape shape = (tp_shape)(variant / STYLES % SHAPES);
    tp_format format = copied_formats[variant / STYLES / SHAPES];
    if (!can_be_made(shape, format)) return;
    bool one_row = style == ONE_ROW && (shape == TP_SHAPE_2D_LAYERED || shape == TP_SHAPE_3D);
    bool mipmapped = shape < TP_SHAPE_BUFFER && variant % 4;
    Model model = make_model((tp_texture_desc){.shape = shape,
                                               .format = format,
                                               .width = one_row ? 22 : 0,
                                               .height = one_row,
                                               .levels = mipmapped ? MODEL_LEVELS : 1,
                                               .writable = style == WRITABLE && shape < TP_SHAPE_BUFFER &&
                                                           format_info(format).block_width == 1,
                                               .normalized_coords = mipmapped});
    uint64_t seed = (uint64_t)variant;
    for (int round = 0; round < 16; round++) {
        tp_region blocks = random_blocks(&model, &seed);
        copy_both_ways(&model, &blocks, round & 1, round & 2, &seed);
    }
    expect_the_models_texels(&model);
}

static const tp_texture_desc large[] = {
    {.format = TP_FORMAT_U8, .width = 1001, .height = 333},
    {.format = TP_FORMAT_U8, .width = 1024, .height = 333, .gather = true},
    {.format = TP_FORMAT_UNORM8X2, .width = 1004, .height = 333},
    {.format = TP_FORMAT_F32, .width = 131072, .height = 3},
    {.shape = TP_SHAPE_3D, .format = TP_FORMAT_F16, .width = 72, .height = 65, .depth = 37},
    {.shape = TP_SHAPE_2D_LAYERED, .format = TP_FORMAT_F32X2, .width = 150, .height = 99},
    {.shape = TP_SHAPE_CUBEMAP_LAYERED, .format = TP_FORMAT_F32, .width = 68, .height = 68, .levels = 3},
};

/* These get a surface unasked, and take several blocks of threads. */
static void large_textures_are_copied_whole(int variant) {
    Model model = make_model(large[variant]);
    const Level *level = model.levels;
    size_t pitch = level->columns * model.format.block_bytes;
    tp_region whole = {.width = level->columns,
                       .height = level->rows,
                       .slices = level->size[2],
                       .pitch_bytes = pitch,
                       .slice_pitch_bytes = pitch * level->rows};
    uint64_t seed = 1;
    copy_both_ways(&model, &whole, false, true, &seed);
    copy_both_ways(&model, &whole, true, true, &seed);
    expect_the_models_texels(&model);
    EXPECT(!tp_texture_surface(model.texture));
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

static void read_only_texels_are_not_written(int in_place) {
    const float texels[] = {1, 2};
    float got[2];
    tp_texture *view, *texture = make_texture((tp_texture_desc){
                          .shape = in_place ? TP_SHAPE_BUFFER : TP_SHAPE_1D,
                          .width = 2,
                          .read_only = true,
                          .data = in_place ? NULL : texels,
                          .device_data = in_place ? to_device(texels, sizeof texels) : NULL});
    REFUSED(tp_texture_upload(texture, NULL, (float[]){3, 4}, NULL), "read_only");
    REFUSED(tp_texture_build_mipmaps(texture, NULL), "read_only");
    OK(tp_texture_view(texture, &(tp_texture_desc){0}, &view));
    tp_status through_view = tp_texture_upload(view, NULL, (float[]){3, 4}, NULL);
    tp_texture_destroy(view);
    REFUSED(through_view, "read_only");
    OK(tp_texture_download(texture, NULL, got, NULL));
    EXPECT(got[0] == 1 && got[1] == 2);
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

    if (as_graph)
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    else
        close_gate(stream);
    queue_chain(texture, pinned, coords, stream);
    memcpy(pinned, (float[]){1, 2, 3, 6}, 4 * sizeof *pinned);
    EXPECT(open_gate() || as_graph);
    if (as_graph) {
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphInstantiate(&ready, graph, 0));
        CUDA(cudaGraphDestroy(graph));
        CUDA(cudaGraphLaunch(ready, stream));
    }
    CUDA(cudaStreamSynchronize(stream));
    for (int i = 4; i < 7; i++) NEAR(pinned[i], 3, 0);
    if (ready) CUDA(cudaGraphExecDestroy(ready));
    CUDA(cudaFreeHost(pinned));
    CUDA(cudaStreamDestroy(stream));
}

void test_copies(void) {
    RUN(regions_touch_their_own_bytes_alone, COUNT(copied_formats) * SHAPES * STYLES);
    RUN(large_textures_are_copied_whole, COUNT(large));
    RUN(read_only_texels_are_not_written, 2);
    RUN(data_may_have_a_pitch_and_be_on_the_device, 2);
    RUN(bad_regions_are_refused, 1);
}

void test_streams(void) {
    RUN(work_waits_for_its_stream, 2);
}
