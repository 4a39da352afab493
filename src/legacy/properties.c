/* cudaGetDeviceProperties for files that have legacy/properties.h. This file has the toolkit's own struct, so
 * it reaches the restored fields as the first reserved ints. */
#include "failure.h"

#if CUDART_VERSION >= 13000
cudaError_t tp_legacy_device_properties(struct cudaDeviceProp *properties, int device) {
    /* In the header's order. Its last field, cooperativeMultiDeviceLaunch, is 0: that launch is gone. */
    static const enum cudaDeviceAttr attributes[] = {
        cudaDevAttrClockRate,
        cudaDevAttrMemoryClockRate,
        cudaDevAttrComputeMode,
        cudaDevAttrGpuOverlap,
        cudaDevAttrKernelExecTimeout,
        cudaDevAttrMaxTexture1DLinearWidth,
        cudaDevAttrSingleToDoublePrecisionPerfRatio,
    };
    enum { COUNT = sizeof attributes / sizeof *attributes };
    TRY(cudaGetDeviceProperties(properties, device));
    for (int index = 0; index < COUNT; index++)
        TRY(cudaDeviceGetAttribute(&properties->reserved[index], attributes[index], device));
    properties->reserved[COUNT] = 0;
    return cudaSuccess;
}
#endif
