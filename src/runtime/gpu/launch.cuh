// What the files of kernels share on the host.
#ifndef TEXPROBE_RUNTIME_GPU_LAUNCH_CUH
#define TEXPROBE_RUNTIME_GPU_LAUNCH_CUH

#include "kernels.h"

namespace {

inline unsigned blocks_for(size_t count, size_t per_block) {
    return unsigned((count + per_block - 1) / per_block);
}

// cudaLaunchKernel reports this launch alone. cudaGetLastError could return an older error of the caller's.
template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, tp_stream stream,
                   Parameters... parameters) {
    void *arguments[] = {&parameters...};
    if (!kernel) return cudaErrorNotSupported;
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, arguments, 0, stream);
}

} // namespace

#endif
