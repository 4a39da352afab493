/* Texels that several textures, threads or devices use. */
#include "model.h"

#include <stdio.h>
#include <threads.h>

static void a_view_shares_texels_and_outlives_its_source(int variant) {
    (void)variant;
    tp_texture *source, *view;
    OK(tp_texture_create(
        &(tp_texture_desc){
            .shape = TP_SHAPE_1D, .width = 2, .writable = true, .on_cpu = on_cpu, .data = (float[]){10, 20}},
        &source));
    OK(tp_texture_view(source, &(tp_texture_desc){.filter = TP_FILTER_LINEAR}, &view));
    EXPECT(tp_texture_array(view) == tp_texture_array(source) &&
           tp_texture_surface(view) == tp_texture_surface(source));
    OK(tp_texture_upload(source, &(tp_region){.x = 1}, (float[]){30}, NULL));
    EXPECT(fetch_at(source, 1) == 30 && fetch_at(view, 1) == 20);
    tp_texture_destroy(source);
    EXPECT(fetch_at(view, 1) == 20);
    tp_texture_destroy(view);
}

static void a_description_makes_the_same_texture_again(int shape) {
    Model model = make_model((tp_texture_desc){.shape = (tp_shape)shape, .format = TP_FORMAT_S16X2});
    tp_texture_desc desc;
    tp_texture *view;
    OK(tp_texture_describe(model.texture, &desc));
    EXPECT(tp_texture_level_bytes(make_texture(desc), 0) == model.levels[0].bytes);
    OK(tp_texture_view(model.texture, &desc, &view));
    tp_texture_destroy(view);
    EXPECT(!tp_texture_surface(model.texture) && !tp_texture_mipmapped_array(model.texture));

#define VIEW(...) tp_texture_view(model.texture, &(tp_texture_desc){__VA_ARGS__}, &view)
    REFUSED(VIEW(.width = 5), "width is 5");
    REFUSED(VIEW(.format = TP_FORMAT_U32), "the texels are TP_FORMAT_S16X2");
    REFUSED(VIEW(.shape = desc.shape, .strict = true), "format is TP_FORMAT_F32, and the texels are");
    REFUSED(VIEW(.has_device = true, .device = 5), "device is 5");
    REFUSED(VIEW(.writable = true), "writable");
    REFUSED(VIEW(.data = ""), "tp_texture_upload");
    REFUSED(VIEW(.filter = TP_FILTER_LINEAR), "filter is TP_FILTER_LINEAR");
    EXPECT(!view);
}

static void a_newer_program_gets_zeros_for_unknown_fields(int variant) {
    (void)variant;
    struct {
        tp_texture_desc known;
        size_t added;
    } desc = {.added = 1};
    tp_texture *texture = make_texture((tp_texture_desc){.width = 2, .height = 3});
    OK(tp_texture_describe_sized(texture, &desc.known, sizeof desc));
    EXPECT(desc.known.height == 3 && desc.added == 0);
    desc.known.height = 9;
    OK(tp_texture_describe_sized(texture, &desc.known, offsetof(tp_texture_desc, height)));
    EXPECT(desc.known.height == 9);
}

void test_sharing(void) {
    RUN(a_view_shares_texels_and_outlives_its_source, 1);
    RUN(a_description_makes_the_same_texture_again, SHAPES);
    RUN(a_newer_program_gets_zeros_for_unknown_fields, 1);
}

enum { THREADS = 8, ROUNDS = 100 };

typedef struct Worker {
    tp_texture *shared;
    size_t row;
    float *coords, *out;
    char problem[256];
} Worker;

/* Each thread writes its own row of the shared texels, and reads it through a view and through a copy. */
static bool work_once(Worker *worker, float value) {
    tp_texture *view = NULL, *copy = NULL;
    float got = 0;
    bool ok =
        !tp_texture_view(worker->shared, &(tp_texture_desc){0}, &view) &&
        !tp_texture_upload(view, &(tp_region){.y = worker->row, .height = 1}, &value, NULL) &&
        !tp_sample(worker->shared,
                   &(tp_sample_desc){.count = 1, .coords = worker->coords, .out = worker->out}) &&
        !tp_texture_create(&(tp_texture_desc){.width = 1, .height = 1, .data = worker->out, .on_cpu = on_cpu},
                           &copy) &&
        !tp_texture_download(copy, NULL, &got, NULL) && got == value;
    if (!ok)
        snprintf(worker->problem, sizeof worker->problem, "read %g, not %g: %s", got, value, tp_last_error());
    tp_texture_destroy(copy);
    tp_texture_destroy(view);
    return ok;
}

static int work(void *argument) {
    Worker *worker = argument;
    for (size_t round = 0; round < ROUNDS; round++)
        if (!work_once(worker, (float)(1 + worker->row * ROUNDS + round))) break;
    return 0;
}

static void threads_share_a_texture(int variant) {
    (void)variant;
    tp_texture *shared = make_texture((tp_texture_desc){.width = 1, .height = THREADS});
    Worker workers[THREADS];
    thrd_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        workers[i] = (Worker){shared, i, to_device((float[]){0, (float)i}, 2 * sizeof(float)),
                              device_memory(sizeof(float)), ""};
    for (size_t i = 0; i < THREADS; i++) EXPECT(thrd_create(&threads[i], work, &workers[i]) == thrd_success);
    for (size_t i = 0; i < THREADS; i++) thrd_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        EXPECT_THAT(!*workers[i].problem, "thread %zu %s", i, workers[i].problem);
}

void test_threads(void) {
    RUN(threads_share_a_texture, 1);
}

static void a_texture_remembers_its_device(int variant) {
    (void)variant;
    CUDA(cudaSetDevice(1));
    tp_texture *texture = make_texture((tp_texture_desc){.shape = TP_SHAPE_1D, .width = 2}), *view;
    tp_sample_desc points = {
        .count = 1, .coords = to_device((float[]){1}, sizeof(float)), .out = device_memory(sizeof(float))};
    CUDA(cudaSetDevice(0));
    OK(tp_texture_upload(texture, NULL, (float[]){10, 20}, NULL));
    OK(tp_texture_view(texture, &(tp_texture_desc){.filter = TP_FILTER_LINEAR}, &view));
    OK(tp_sample(view, &points));
    EXPECT(tp_texture_device(view) == 1);
    tp_texture_destroy(view);
    int current;
    CUDA(cudaGetDevice(&current));
    EXPECT(current == 0 && *(float *)to_host(points.out, sizeof(float)) == 15);
    points.out = device_memory(sizeof(float));
    REFUSED(tp_sample(texture, &points), "out is on device 0");
}

void test_devices(void) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices < 2) skip_group("this needs two GPUs");
    RUN(a_texture_remembers_its_device, 1);
}
