/* Runs the tests of the runtime's API, on a GPU or with on_cpu. Check is not used, because a machine with a
 * GPU may have only the toolkit. */
#ifndef TEXPROBE_TESTS_RUNTIME_HARNESS_H
#define TEXPROBE_TESTS_RUNTIME_HARNESS_H

#include "../support/random.h"
#include "groups.h"

#include <texprobe/runtime.h>

#include <cuda_runtime_api.h>
#include <math.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Textures are then made with that flag, and "device" memory is the host's. */
extern bool on_cpu;

/* Prints the count, and gives the exit status. */
int finish_tests(void);

/* Calls `test(variant)` for each variant. A failure ends that call alone. */
void run_test(const char *name, void (*test)(int variant), int variants);
#define RUN(test, variants) run_test(#test, test, (int)(variants))

__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line, const char *format,
                                                               ...);
__attribute__((noreturn)) void skip_group(const char *reason);
void expect_refusal(const char *file, int line, tp_status status, tp_status expected, const char *words);

#define EXPECT_THAT(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT(condition) EXPECT_THAT(condition, "%s", #condition)
#define NEAR(got, want, tolerance)                                                                           \
    EXPECT_THAT(fabs((double)(got) - (double)(want)) <= (tolerance), "%s is %.10g, not %.10g", #got,         \
                (double)(got), (double)(want))
#define OK(call) EXPECT_THAT((call) == TP_OK, "%s", tp_last_error())
#define CUDA(call) EXPECT_THAT((call) == cudaSuccess, "%s: %s", #call, cudaGetErrorString(cudaGetLastError()))
#define REFUSED(call, words) expect_refusal(__FILE__, __LINE__, call, TP_ERROR_INVALID, words)

/* What these return is freed when the test ends. New memory is filled with POISON. */
#define POISON 0xfe
void *host_memory(size_t bytes);
void *device_memory(size_t bytes);
void *to_device(const void *host, size_t bytes);
void *to_host(const void *device, size_t bytes);
tp_texture *make_texture(tp_texture_desc desc);

/* tp_sample, from and to host memory. Each point has `axes` coordinates. */
void *sample_on_host(const tp_texture *texture, size_t axes, tp_sample_desc points);

/* One float from a 1D texture. */
float fetch_at(const tp_texture *texture, float x);

#ifdef __cplusplus
}
#endif

#endif
