/* What libtexprobe costs around a fetch: the first sample of a process, copies, calls, and short-lived
 * textures. Each figure is held against a floor from the same run, and what was copied or sampled is checked.
 */
#include <texprobe/runtime.h>

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { REPEATS = 11, CALLS = 2000, FRAMES = 200 };
static const double first_sample_target = 0.1, upload_target = 0.7;

static void require(bool condition, const char *problem) {
    if (condition) return;
    fprintf(stderr, "runtime_costs: %s\n", problem);
    exit(2);
}

static void ok(tp_status status) {
    require(status == TP_OK, tp_last_error());
}

static void cuda(cudaError_t error) {
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static double now_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void *device_memory(size_t bytes) {
    void *memory;
    cuda(cudaMalloc(&memory, bytes));
    cuda(cudaMemset(memory, 0, bytes));
    return memory;
}

static void time_first_sample(void) {
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    double start = now_milliseconds();
    ok(tp_device_check());
    double started = now_milliseconds() - start;

    float *memory = device_memory(4 * sizeof *memory), texel = 7, got;
    tp_texture *texture;
    start = now_milliseconds();
    ok(tp_texture_create(&(tp_texture_desc){.width = 1, .height = 1, .data = &texel}, &texture));
    ok(tp_sample(texture, &(tp_sample_desc){.count = 1, .coords = memory, .out = memory + 2}));
    cuda(cudaMemcpy(&got, memory + 2, sizeof got, cudaMemcpyDeviceToHost));
    double first = now_milliseconds() - start;
    require(got == texel, "the first sample is wrong");
    tp_texture_destroy(texture);
    cuda(cudaFree(memory));

    struct cudaDeviceProp device;
    cuda(cudaGetDeviceProperties(&device, 0));
    printf("%s\n\nstarting CUDA takes %.0f ms, and the first texture and sample %.1f ms: %.3f of that "
           "(target %.1f: %s)\n\n",
           device.name, started, first, first / started, first_sample_target,
           first / started < first_sample_target ? "met" : "missed");
}

typedef struct Copy {
    tp_texture *texture;
    void *from, *to;
    size_t bytes;
} Copy;

static void plain_copy(const Copy *copy) {
    cuda(cudaMemcpyAsync(copy->to, copy->from, copy->bytes, cudaMemcpyDeviceToDevice, cudaStreamLegacy));
}

static void upload(const Copy *copy) {
    ok(tp_texture_upload(copy->texture, NULL, copy->from, cudaStreamLegacy));
}

static void download(const Copy *copy) {
    ok(tp_texture_download(copy->texture, NULL, copy->to, cudaStreamLegacy));
}

static int by_value(const void *one, const void *other) {
    float a = *(const float *)one, b = *(const float *)other;
    return (a > b) - (a < b);
}

static double median_milliseconds(void (*work)(const Copy *), const Copy *copy) {
    cudaEvent_t events[REPEATS + 1];
    float times[REPEATS];
    for (int i = 0; i <= REPEATS; i++) {
        cuda(cudaEventCreate(&events[i]));
        work(copy);
        cuda(cudaEventRecord(events[i], cudaStreamLegacy));
    }
    cuda(cudaDeviceSynchronize());
    for (int i = 0; i < REPEATS; i++) cuda(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
    for (int i = 0; i <= REPEATS; i++) cuda(cudaEventDestroy(events[i]));
    qsort(times, REPEATS, sizeof *times, by_value);
    return times[REPEATS / 2];
}

static void time_copies(const char *name, tp_texture_desc desc) {
    Copy copy;
    ok(tp_texture_create(&desc, &copy.texture));
    copy.bytes = tp_texture_level_bytes(copy.texture, 0);
    copy.from = device_memory(copy.bytes);
    copy.to = device_memory(copy.bytes);
    unsigned char *sent = malloc(2 * copy.bytes), *back = sent + copy.bytes;
    require(sent, "the host is out of memory");
    for (size_t i = 0; i < copy.bytes; i++) sent[i] = (unsigned char)(i * 0x9e3779b97f4a7c15 >> 56);
    cuda(cudaMemcpy(copy.from, sent, copy.bytes, cudaMemcpyHostToDevice));

    double up = median_milliseconds(upload, &copy), down = median_milliseconds(download, &copy);
    cuda(cudaMemcpy(back, copy.to, copy.bytes, cudaMemcpyDeviceToHost));
    require(memcmp(sent, back, copy.bytes) == 0, "the texels came back changed");
    double floor = median_milliseconds(plain_copy, &copy);
    printf("%-22s %8.3f %8.3f %5.0f%% %8.3f %5.0f%%  %s\n", name, floor, up, 100 * floor / up, down,
           100 * floor / down, floor / up >= upload_target ? "met" : "missed");
    free(sent);
    cuda(cudaFree(copy.from));
    cuda(cudaFree(copy.to));
    tp_texture_destroy(copy.texture);
}

static void time_calls(void) {
    enum { POINTS = 1000 };
    float *memory = device_memory(sizeof *memory * 3 * POINTS);
    tp_texture *texture;
    ok(tp_texture_create(&(tp_texture_desc){.width = 8, .height = 8, .data = memory}, &texture));
    double start = now_milliseconds();
    for (int call = 0; call < CALLS; call++)
        ok(tp_sample(texture, &(tp_sample_desc){.count = POINTS, .coords = memory + POINTS, .out = memory}));
    cuda(cudaDeviceSynchronize());
    printf("\ntp_sample on %d points takes %.1f us a call\n", POINTS,
           (now_milliseconds() - start) * 1e3 / (double)CALLS);
    tp_texture_destroy(texture);
    cuda(cudaFree(memory));
}

static double frame_microseconds(bool async) {
    enum { SIDE = 1024 };
    float *in = device_memory(sizeof *in * 2 * SIDE * SIDE), *out = in + (size_t)SIDE * SIDE;
    tp_texture_desc desc = {.width = SIDE, .height = SIDE, .data = in};
    double start = now_milliseconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        tp_texture *texture;
        ok(async ? tp_texture_create_async(&desc, &texture) : tp_texture_create(&desc, &texture));
        ok(tp_resample(texture, &(tp_resample_desc){.out = out}));
        if (async)
            ok(tp_texture_destroy_async(texture, NULL));
        else
            tp_texture_destroy(texture);
    }
    cuda(cudaDeviceSynchronize());
    double taken = now_milliseconds() - start;
    cuda(cudaFree(in));
    return taken * 1e3 / (double)FRAMES;
}

int main(void) {
    time_first_sample();
    printf("%-22s %8s %8s %6s %8s %6s  target of %.0f%% for uploads\n", "ms", "copy", "upload", "",
           "download", "", 100 * upload_target);
    time_copies("8192^2 floats", (tp_texture_desc){.width = 8192, .height = 8192});
    time_copies("384^3 floats",
                (tp_texture_desc){.shape = TP_SHAPE_3D, .width = 384, .height = 384, .depth = 384});
    time_copies("8191^2 floats", (tp_texture_desc){.width = 8191, .height = 8191});
    time_copies("192 layers of 512^2",
                (tp_texture_desc){.shape = TP_SHAPE_2D_LAYERED, .width = 512, .height = 512, .layers = 192});
    time_copies("16384^2 bytes", (tp_texture_desc){.format = TP_FORMAT_U8, .width = 16384, .height = 16384});
    time_calls();
    double waiting = frame_microseconds(false), queued = frame_microseconds(true);
    printf("creating, resampling and destroying 1024^2 floats takes %.0f us, and %.0f us in stream order\n",
           waiting, queued);
    return 0;
}
