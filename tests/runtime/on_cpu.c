/* What is particular to on_cpu. The other groups run with it too, under --cpu. */
#include "model.h"

#include <sys/mman.h>

/* Device memory is just that to the host: addresses that are reserved and cannot be touched. */
static void memory_that_the_host_cannot_touch_is_refused(int variant) {
    (void)variant;
    tp_texture *made, *texture = make_model((tp_texture_desc){0}).texture;
    float *host = host_memory(64), *device = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REFUSED(tp_texture_upload(texture, NULL, device, NULL), "not host memory");
    REFUSED(tp_sample(texture, &(tp_sample_desc){.count = 1, .coords = device, .out = host}), "coords is");
    REFUSED(tp_sample(texture, &(tp_sample_desc){.count = 1, .coords = host, .out = device}), "out is");
    REFUSED(tp_resample(texture, &(tp_resample_desc){.out = device}), "not host memory");
    REFUSED(
        tp_texture_create(
            &(tp_texture_desc){.shape = TP_SHAPE_BUFFER, .width = 1, .device_data = device, .on_cpu = true},
            &made),
        "device_data is");
    munmap(device, 4096);
}

static void memory_is_read_in_place_however_it_is_aligned(int variant) {
    (void)variant;
    float *texels = (float *)host_memory(7 * sizeof *texels) + 1;
    tp_texture_desc desc = {.shape = TP_SHAPE_PITCHED_2D, .width = 3, .height = 2, .device_data = texels};
    tp_texture *texture = make_texture(desc);
    texels[5] = 9;
    EXPECT(*(float *)sample_on_host(texture, 2, (tp_sample_desc){.count = 1, .coords = (float[]){2, 1}}) ==
           9);
    desc.on_cpu = true;
    desc.pitch_bytes = 13;
    REFUSED(tp_texture_check(&desc), "the CPU needs a multiple of 4. Use 16.");
}

static void set_flag(void *flag) {
    *(bool *)flag = true;
}

static void streams_are_ignored_and_nothing_is_kept(int variant) {
    (void)variant;
    bool done = false;
    tp_stream bogus = (tp_stream)&done;
    tp_texture *texture, *view;
    OK(tp_texture_create_async(
        &(tp_texture_desc){
            .shape = TP_SHAPE_1D, .width = 1, .data = (float[]){3}, .stream = bogus, .on_cpu = true},
        &texture));
    OK(tp_texture_view(texture, &(tp_texture_desc){0}, &view));
    OK(tp_texture_destroy_async(texture, bogus));
    EXPECT(fetch_at(view, 0) == 3 && tp_texture_device(view) == -1 && !tp_texture_context(view) &&
           !tp_texture_array(view));
    tp_texture_destroy_later(view, set_flag, &done);
    EXPECT(done);
    OK(tp_trim());
}

static void what_the_cpu_lacks_is_refused_by_name(int variant) {
    (void)variant;
    tp_texture *made;
    tp_limits limits;
    tp_texture_desc desc = {.format = TP_FORMAT_BC7, .width = 4, .height = 4, .on_cpu = true};
    REFUSED(tp_texture_check(&desc), "TP_FORMAT_BC7");
    REFUSED(tp_texture_create(&desc, &made), "TP_FORMAT_BC7");
    REFUSED(tp_texture_wrap((struct cudaArray *)&desc, &desc, &made), "a CUDA array is on a GPU");
    desc.format = TP_FORMAT_U8;
    OK(tp_texture_limits(&desc, &limits));
    desc.width = limits.width;
    make_texture(desc);
    desc.width++;
    expect_refusal(__FILE__, __LINE__, tp_texture_create(&desc, &made), TP_ERROR_LIMIT, "width is");
    desc.has_device = true;
    REFUSED(tp_texture_create(&desc, &made), "has_device and on_cpu");
}

void test_host(void) {
    RUN(memory_that_the_host_cannot_touch_is_refused, 1);
    RUN(memory_is_read_in_place_however_it_is_aligned, 1);
    RUN(streams_are_ignored_and_nothing_is_kept, 1);
    RUN(what_the_cpu_lacks_is_refused_by_name, 1);
}

/* The model's texels follow from its shape and format, so both sides get the same. */
static const void *on_one_side(bool cpu, tp_texture_desc desc,
                               const void *(*compute)(const Model *, size_t *), size_t *bytes) {
    on_cpu = cpu;
    Model model = make_model(desc);
    const void *result = compute(&model, bytes);
    on_cpu = false;
    return result;
}

static void expect_the_same_bits(tp_texture_desc desc, const void *(*compute)(const Model *, size_t *)) {
    size_t bytes;
    const void *from_cpu = on_one_side(true, desc, compute, &bytes),
               *from_gpu = on_one_side(false, desc, compute, &bytes);
    EXPECT(memcmp(from_cpu, from_gpu, bytes) == 0);
}

static const void *last_level(const Model *model, size_t *bytes) {
    const Level *level = &model->levels[MODEL_LEVELS - 1];
    OK(tp_texture_build_mipmaps(model->texture, NULL));
    OK(tp_texture_download(model->texture, &(tp_region){.level = MODEL_LEVELS - 1}, level->data, NULL));
    *bytes = level->bytes;
    return level->data;
}

static void both_build_the_same_mipmaps(int variant) {
    tp_texture_desc desc = {.shape = variant % 2 ? TP_SHAPE_3D : TP_SHAPE_2D,
                            .format = (tp_format)(variant / 2),
                            .width = 91,
                            .height = 54,
                            .levels = MODEL_LEVELS,
                            .normalized_coords = true};
    if (format_info(desc.format).block_width > 1 || !can_be_made(desc.shape, desc.format)) return;
    desc.srgb = desc.normalized_values = format_info(desc.format).has_srgb && variant % 2;
    expect_the_same_bits(desc, last_level);
}

static const void *turned(const Model *model, size_t *bytes) {
    tp_resample_desc grid = {
        .width = 700, .height = 90, .matrix = {{0.031F, -0.1F}, {0.007F, 0.13F}}, .offset = {1.7F, -2.1F}};
    *bytes = grid.width * grid.height * sizeof(float) * model->channels;
    grid.out = device_memory(*bytes);
    OK(tp_resample(model->texture, &grid));
    return to_host(grid.out, *bytes);
}

static void both_resample_alike(int normalized) {
    expect_the_same_bits((tp_texture_desc){.format = TP_FORMAT_F32X2,
                                           .filter = TP_FILTER_LINEAR,
                                           .normalized_coords = normalized},
                         turned);
}

static void each_side_refuses_the_others_memory(int variant) {
    (void)variant;
    tp_texture *view, *on_host = make_texture((tp_texture_desc){.width = 1, .height = 1, .on_cpu = true});
    REFUSED(tp_texture_upload(on_host, NULL, device_memory(4), NULL), "not host memory");
    REFUSED(
        tp_texture_view(make_model((tp_texture_desc){0}).texture, &(tp_texture_desc){.on_cpu = true}, &view),
        "the texels are on a GPU");
}

void test_both_sides(void) {
    RUN(both_build_the_same_mipmaps, 2 * FORMATS);
    RUN(both_resample_alike, 2);
    RUN(each_side_refuses_the_others_memory, 1);
}
