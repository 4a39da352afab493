#include "harness.h"

#include "streams.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

typedef struct Owned {
    struct Owned *next;
    void *device;
    tp_texture *texture;
    max_align_t host[];
} Owned;

bool on_cpu;

static Owned *owned;
static jmp_buf test_end;
static const char *test_name;
static int test_variant, runs, failures;

void fail_test(const char *file, int line, const char *format, ...) {
    printf("%s:%d: %s(%d): ", strrchr(file, '/') ? strrchr(file, '/') + 1 : file, line, test_name,
           test_variant);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    failures++;
    longjmp(test_end, 1);
}

void skip_group(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(EXIT_SKIPPED);
}

void expect_refusal(const char *file, int line, tp_status status, tp_status expected, const char *words) {
    if (status != expected || !strstr(tp_last_error(), words))
        fail_test(file, line, "status %d and \"%s\", not %d and \"%s\"", status, tp_last_error(), expected,
                  words);
}

static Owned *own(size_t host_bytes) {
    Owned *entry = calloc(1, sizeof *entry + host_bytes);
    EXPECT(entry);
    entry->next = owned;
    return owned = entry;
}

static void free_owned(void) {
    for (Owned *next; owned; owned = next) {
        next = owned->next;
        tp_texture_destroy(owned->texture);
        if (owned->device) cudaFree(owned->device);
        free(owned);
    }
}

void run_test(const char *name, void (*test)(int variant), int variants) {
    test_name = name;
    const bool started_on_cpu = on_cpu; /* a test that compares the two sides may fail on either */
    for (test_variant = 0; test_variant < variants; test_variant++, runs++) {
        if (setjmp(test_end) == 0) {
            test(test_variant);
            if (!on_cpu) CUDA(cudaDeviceSynchronize());
        }
        on_cpu = started_on_cpu;
        open_gate();
        free_owned();
    }
}

void *host_memory(size_t bytes) {
    return memset(own(bytes)->host, POISON, bytes);
}

void *device_memory(size_t bytes) {
    if (on_cpu) return host_memory(bytes);
    Owned *entry = own(0);
    CUDA(cudaMalloc(&entry->device, bytes));
    CUDA(cudaMemset(entry->device, POISON, bytes));
    CUDA(cudaStreamSynchronize(NULL));
    return entry->device;
}

void *to_device(const void *host, size_t bytes) {
    if (!host) return NULL;
    void *device = device_memory(bytes);
    if (on_cpu) return memcpy(device, host, bytes);
    CUDA(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    CUDA(cudaStreamSynchronize(NULL));
    return device;
}

void *to_host(const void *device, size_t bytes) {
    void *host = host_memory(bytes);
    if (on_cpu) return memcpy(host, device, bytes);
    CUDA(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    return host;
}

tp_texture *make_texture(tp_texture_desc desc) {
    Owned *entry = own(0);
    desc.on_cpu |= on_cpu;
    OK(tp_texture_create(&desc, &entry->texture));
    return entry->texture;
}

void *sample_on_host(const tp_texture *texture, size_t axes, tp_sample_desc points) {
    tp_texture_desc desc;
    OK(tp_texture_describe(texture, &desc));
    size_t column = points.count * sizeof(float), bytes = column * tp_format_channels(desc.format);
    points.coords = to_device(points.coords, column * axes);
    points.indices = to_device(points.indices, column);
    points.layers = to_device(points.layers, column);
    points.lods = to_device(points.lods, column);
    points.out = device_memory(bytes + 1);
    OK(tp_sample(texture, &points));
    unsigned char *results = to_host(points.out, bytes + 1);
    EXPECT(results[bytes] == POISON);
    return results;
}

float fetch_at(const tp_texture *texture, float x) {
    return *(float *)sample_on_host(texture, 1, (tp_sample_desc){.count = 1, .coords = &x});
}

int finish_tests(void) {
    printf("%d tests, %d failed\n", runs, failures);
    return failures || !runs ? EXIT_FAILURE : EXIT_SUCCESS;
}
