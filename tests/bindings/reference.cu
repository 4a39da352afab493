// What the examples must print: their texture and their points, sampled by CUDA's own call and by the C
// wrapper.
#include <texprobe/device/layered.h>
#include <texprobe/runtime.h>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr int count = 256;
__device__ float4 device_texels[2 * count];

__global__ void sample(tp_handle texture) {
    int i = int(threadIdx.x);
    float x = 0.23F * float(i), y = 0.11F * float(i);
    device_texels[i] = tex2DLayered<float4>(texture, x, y, i % 8);
    device_texels[count + i] = tp_tex2DLayered_float4(texture, x, y, i % 8);
}

int main() {
    if (tp_device_check() == TP_ERROR_NO_DEVICE) return 77;
    tp_texture_desc desc = {};
    desc.shape = TP_SHAPE_2D_LAYERED;
    desc.format = TP_FORMAT_F32X4;
    desc.width = desc.height = 64;
    desc.layers = 8;
    std::vector<float> pixels(desc.width * desc.height * desc.layers * 4);
    std::iota(pixels.begin(), pixels.end(), 0.0F);
    desc.filter = TP_FILTER_LINEAR;
    desc.data = pixels.data();
    tp_texture *texture;
    if (tp_texture_create(&desc, &texture) != TP_OK) return 1;
    sample<<<1, count>>>(tp_texture_handle(texture));
    static float4 texels[2 * count];
    if (cudaMemcpyFromSymbol(texels, device_texels, sizeof texels) != cudaSuccess) return 1;
    for (float4 texel : texels) printf("%.9g %.9g %.9g %.9g\n", texel.x, texel.y, texel.z, texel.w);
    tp_texture_destroy(texture);
}
