#include <texprobe/device.h>

__global__ void sample(tp_handle texture, float4 *texel) {
    *texel = tp_tex2DLayered_float4(texture, 0.5f, 0.5f, 0);
}
