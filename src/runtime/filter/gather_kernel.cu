// The trial of gather_check.c: gathers every quad of a texture whose texels hold their own numbers.
#include "kernels.h"

#include <texprobe/device/gather.h>

namespace {

// The count of mistakes, and then room for the texels at any alignment.
__device__ unsigned memory[2 * TRIAL_SIDE * TRIAL_SIDE];

__global__ void gather_all(tp_handle texture) {
    unsigned lower = threadIdx.y * TRIAL_SIDE + threadIdx.x, upper = lower + TRIAL_SIDE;
    uint4 quad = tp_tex2Dgather_uint4(texture, float(threadIdx.x + 1), float(threadIdx.y + 1), 0);
    int mistakes =
        __syncthreads_count(quad.x != upper || quad.y != upper + 1 || quad.z != lower + 1 || quad.w != lower);
    if (lower == 0) memory[0] = unsigned(mistakes);
}

} // namespace

cudaError_t tp_find_trial_memory(void **address) {
    return cudaGetSymbolAddress(address, memory);
}

cudaError_t tp_launch_trial(unsigned long long texture, tp_stream stream) {
    void *arguments[] = {&texture};
    return cudaLaunchKernel(reinterpret_cast<const void *>(gather_all), 1, {TRIAL_SIDE - 1, TRIAL_SIDE - 1},
                            arguments, 0, stream);
}
