#ifdef TP_LEGACY
#error "this target did not ask for legacy.h"
#endif

int main() {
    cudaDeviceProp device;
    return cudaGetDeviceProperties(&device, 0) == cudaErrorUnknown;
}
