/* A program that was moved to a later toolkit by writing the removed names itself. Each must be the one that
 * is called, so each returns a Mine. */
#include <cuda.h>
#if __has_include(<cufft.h>)
#include <cufft.h>
#endif

struct Mine {
    int clockRate, computeMode;
};

__device__ Mine saturate(float) {
    return Mine();
}
template <class T> __device__ Mine mul24(T, T) {
    return Mine();
}
__device__ Mine mulhi(unsigned long long, unsigned long long) {
    return Mine();
}
namespace helpers {
__device__ Mine float2int(double) {
    return Mine();
}
} // namespace helpers
using namespace helpers;

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __shfl_down(value, delta) Mine()
#define __ballot(predicate) Mine()
#define int_as_float(bits) Mine()
#define CUFFT_PARSE_ERROR 12
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
__device__ Mine __shfl(int, int) {
    return Mine();
}
__device__ void shuffle(Mine *out) {
    *out = __shfl(1.0f, 0);
}
#endif
// NOLINTEND(bugprone-reserved-identifier)

__global__ void call_them(Mine *out, float x) {
    const Mine all[] = {saturate(x),       mul24(1, 2), mulhi(1U, 2U),  float2int(x),
                        __shfl_down(x, 1), __ballot(1), int_as_float(1)};
    *out = all[out->computeMode];
}

#if CUDART_VERSION >= 13000
static Mine cudaThreadSynchronize() {
    return Mine();
}

int clock_rate(CUcontext *context) {
    int clockRate = 0, reserved = cuCtxCreate(context, NULL, 0, 0);
    decltype(&cuCtxCreate) create = cuCtxCreate;
    cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0);
    return clockRate + reserved + create(context, NULL, 0, 0) + cudaThreadSynchronize().clockRate;
}
#endif
