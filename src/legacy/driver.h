/* The driver calls that still know references. They are looked up at run time, so that a program links
 * without libcuda and starts on a machine without a GPU, as it did with CUDA 11. */
#ifndef TEXPROBE_LEGACY_DRIVER_H
#define TEXPROBE_LEGACY_DRIVER_H

#include "failure.h"

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

/* A name with a version is spelled in full: what the short name means changes between toolkits. */
#define DRIVER_CALLS(X)                                                                                      \
    X(cuArray3DGetDescriptor_v2)                                                                             \
    X(cuCtxGetCurrent)                                                                                       \
    X(cuCtxGetDevice)                                                                                        \
    X(cuCtxGetId)                                                                                            \
    X(cuCtxPopCurrent_v2)                                                                                    \
    X(cuCtxPushCurrent_v2)                                                                                   \
    X(cuDeviceGetAttribute)                                                                                  \
    X(cuDevicePrimaryCtxGetState)                                                                            \
    X(cuDevicePrimaryCtxRelease_v2)                                                                          \
    X(cuDevicePrimaryCtxRetain)                                                                              \
    X(cuFuncGetModule)                                                                                       \
    X(cuMemGetAddressRange_v2)                                                                               \
    X(cuMipmappedArrayGetLevel)                                                                              \
    X(cuModuleGetSurfRef)                                                                                    \
    X(cuModuleGetTexRef)                                                                                     \
    X(cuPointerGetAttribute)                                                                                 \
    X(cuSurfRefSetArray)                                                                                     \
    X(cuTexRefSetAddress2D_v3)                                                                               \
    X(cuTexRefSetAddressMode)                                                                                \
    X(cuTexRefSetAddress_v2)                                                                                 \
    X(cuTexRefSetArray)                                                                                      \
    X(cuTexRefSetFilterMode)                                                                                 \
    X(cuTexRefSetFlags)                                                                                      \
    X(cuTexRefSetFormat)                                                                                     \
    X(cuTexRefSetMaxAnisotropy)                                                                              \
    X(cuTexRefSetMipmapFilterMode)                                                                           \
    X(cuTexRefSetMipmapLevelBias)                                                                            \
    X(cuTexRefSetMipmapLevelClamp)                                                                           \
    X(cuTexRefSetMipmappedArray)

typedef struct {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    DRIVER_CALLS(X)
#undef X
} Driver;

/* Filled in once tp_driver_load has succeeded. */
extern Driver tp_driver;
cudaError_t tp_driver_load(void);

/* Makes a driver call, and gives its result as the runtime's error code. */
#define DRIVER(name, ...) tp_driver_result(tp_driver.name(__VA_ARGS__), #name)
cudaError_t tp_driver_result(CUresult result, const char *name);

#endif
