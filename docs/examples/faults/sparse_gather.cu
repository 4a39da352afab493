// clang cannot compile a gather that reports residency. -DWRAPPER avoids that.
#ifdef WRAPPER
#include <texprobe/device.h>
#define GATHER tp_tex2Dgather_sparse_float4
#else
#define GATHER tex2Dgather<float4>
#endif

extern "C" __global__ void gather(float4 *out, bool *resident, cudaTextureObject_t texture) {
    *out = GATHER(texture, 1, 1, resident, 0);
}
