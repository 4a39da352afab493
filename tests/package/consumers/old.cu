// Compiles only with texprobe/legacy.h, which the build includes.
#include <cstdio>

texture<float, 1> values;

__global__ void fetch(float *value) {
    *value = tex1Dfetch(values, 0);
}

int main() {
    cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, 0) == cudaSuccess && !device.clockRate) return 1;
    std::printf("unbind: %s\n", cudaGetErrorName(cudaUnbindTexture(values)));
}
