/* The part of restored.cu that a C compiler sees, with the header where it includes CUDA's. */
#include <cuda_runtime_api.h>

int copy_by_name_from_c(const char *name, float value) {
    return (int)cudaMemcpyToSymbol(name, &value, sizeof value, 0, cudaMemcpyHostToDevice);
}

int clock_rate_from_c(void) {
    struct cudaDeviceProp device;
    return cudaGetDeviceProperties(&device, 0) == cudaSuccess ? device.clockRate : 0;
}
