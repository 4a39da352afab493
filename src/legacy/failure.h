/* How a call fails: a CUDA error code, a message for tp_last_error, and a mark for cudaGetLastError. Much old
 * code reads none of them and goes on to wrong results, so the message goes to stderr too. */
#ifndef TEXPROBE_LEGACY_FAILURE_H
#define TEXPROBE_LEGACY_FAILURE_H

#include <cuda_runtime_api.h>

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        cudaError_t tried = (call);                                                                          \
        if (tried != cudaSuccess) return tried;                                                              \
    } while (0)

/* Notes the cause, and gives `error`. */
#define FAIL(error, ...) (tp_failure_explain(__VA_ARGS__), (error))
__attribute__((format(printf, 1, 2))) void tp_failure_explain(const char *format, ...);

/* Every public call returns through this. `name` is the reference's, or NULL where there is none. */
cudaError_t tp_failure_report(const char *call, const char *name, cudaError_t error);

/* The same, for the two calls whose failures CUDA 11 kept out of cudaGetLastError. */
cudaError_t tp_failure_describe(const char *call, const char *name, cudaError_t error);

/* Prints the message, unless TEXPROBE_LEGACY_FAILURES is "quiet", and aborts if that is "abort". */
void tp_failure_show(const char *message);

#endif
