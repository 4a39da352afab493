#include <texprobe/device.h>
#include <texprobe/filter.h>

__global__ void sample(tp_handle texture, float4 *texel) {
    *texel = tp_tex2DLayered_float4(texture, 0.5f, 0.5f, 0);
    texel->w = tp_linear2DLayered_float(texture, 0.75f, 0.5f, 0);
}
