/* A libcuda.so.1 with the real one's declarations. FAKE_DRIVER is "RESULT VERSION ARCH". */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { RESULT, VERSION, ARCH };

static int setting(int index) {
    char *at = getenv("FAKE_DRIVER");
    long value = 0;
    for (int i = 0; at && i <= index; i++) value = strtol(at, &at, 10);
    return (int)value;
}

CUresult cuInit(unsigned Flags) {
    return Flags ? CUDA_ERROR_INVALID_VALUE : (CUresult)setting(RESULT);
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = setting(VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = 2;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = 10 + ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    (void)snprintf(name, (size_t)len, "Card %d\033", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    (void)dev;
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *pi = setting(ARCH) / 10;
    else if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *pi = setting(ARCH) % 10;
    else
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ? "driver mismatch" : NULL;
    return CUDA_SUCCESS;
}
