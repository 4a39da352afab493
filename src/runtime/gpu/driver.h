/* CUDA as this folder calls it. The runtime API does most of the work, and the driver API what that cannot:
 * contexts, and copies that count bytes. We link no libcuda, so that a program starts without a driver, and
 * ask the runtime for the driver's functions. */
#ifndef TEXPROBE_RUNTIME_GPU_DRIVER_H
#define TEXPROBE_RUNTIME_GPU_DRIVER_H

#include "../error.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* All are as in CUDA 12.0. cuda.h adds _v2 to some names, alike in the struct and where it is used. */
#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(cuArray3DGetDescriptor)                                                                                \
    X(cuCtxGetCurrent)                                                                                       \
    X(cuCtxGetDevice)                                                                                        \
    X(cuCtxGetId)                                                                                            \
    X(cuCtxPopCurrent)                                                                                       \
    X(cuCtxPushCurrent)                                                                                      \
    X(cuDevicePrimaryCtxRelease)                                                                             \
    X(cuDevicePrimaryCtxRetain)                                                                              \
    X(cuDeviceTotalMem)                                                                                      \
    X(cuMemcpy3DAsync)                                                                                       \
    X(cuPointerGetAttributes)                                                                                \
    X(cuStreamGetCtx)                                                                                        \
    X(cuThreadExchangeStreamCaptureMode)

typedef struct GpuDriver {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    DRIVER_FUNCTIONS(X)
#undef X
} GpuDriver;

/* Starts the driver if need be. After that has succeeded once, and so wherever a texture exists, DRIVER
 * works. */
tp_status tp_gpu_load_driver(void);
const GpuDriver *tp_gpu_driver(void);

/* The two APIs number their errors alike. */
#define DRIVER(name, ...) ((cudaError_t)tp_gpu_driver()->name(__VA_ARGS__))

/* The status for a CUDA call's result. `action` completes "cannot ...". */
tp_status tp_cuda(cudaError_t error, const char *action);

/* For a call that may fail without that being a failure of ours. Linked statically we share the program's
 * CUDA runtime, and its next launch must not get the blame. */
static inline bool succeeded(cudaError_t error) {
    if (error != cudaSuccess) (void)cudaGetLastError();
    return error == cudaSuccess;
}

#endif
