/* What libtexprobe links and the mocked tests never reach. It includes no CUDA header, so that one signature
 * does. */
#include <stdlib.h>

#define UNREACHED(name)                                                                                      \
    void name(void);                                                                                         \
    void name(void) {                                                                                        \
        abort();                                                                                             \
    }

UNREACHED(cudaArrayGetInfo)
UNREACHED(cudaDeviceGetTexture1DLinearMaxWidth)
UNREACHED(cudaDeviceSynchronize)
UNREACHED(cudaDriverGetVersion)
UNREACHED(cudaFreeAsync)
UNREACHED(cudaFreeMipmappedArray)
UNREACHED(cudaGetErrorName)
UNREACHED(cudaGetMipmappedArrayLevel)
UNREACHED(cudaGraphRetainUserObject)
UNREACHED(cudaMalloc)
UNREACHED(cudaMallocAsync)
UNREACHED(cudaMallocMipmappedArray)
UNREACHED(cudaMemcpy2DAsync)
UNREACHED(cudaMemcpyAsync)
UNREACHED(cudaMemsetAsync)
UNREACHED(cudaStreamCreateWithFlags)
UNREACHED(cudaStreamDestroy)
UNREACHED(cudaUserObjectCreate)
UNREACHED(cudaUserObjectRelease)
UNREACHED(tp_launch_find_resident)
UNREACHED(tp_launch_reduce)
UNREACHED(tp_find_trial_memory)
UNREACHED(tp_launch_trial)
UNREACHED(tp_launch_exact_sum)
UNREACHED(tp_launch_warp)
UNREACHED(tp_launch_spline)
