// nvcc passes dPdx.y in place of dPdy.z, and only for short. -DWRAPPER avoids that.
#ifdef WRAPPER
#include <texprobe/device.h>
#define FETCH tp_texCubemapLayeredGrad_short
#else
#define FETCH texCubemapLayeredGrad<short>
#endif

extern "C" __global__ void fetch(short *out, cudaTextureObject_t texture) {
    *out = FETCH(texture, 0, 0, 1, 0, make_float4(1, 2, 3, 0), make_float4(4, 5, 6, 0));
}
