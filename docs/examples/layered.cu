// Samples a 2D layered texture through a wrapper, and compares the bits with those of CUDA's builtin.
#include <texprobe/device.h>
#include <texprobe/runtime.h>

#include <cstdio>
#include <cstring>
#include <vector>

constexpr int size = 64, layers = 8, points = 1000;

struct Results {
    float4 wrapper[points], builtin[points];
};

__device__ Results results;

__global__ void sample(tp_handle texture) {
    int i = int(threadIdx.x), layer = i % layers;
    float x = 0.0637F * float(i), y = size - 0.0411F * float(i);
    results.wrapper[i] = tp_tex2DLayered_float4(texture, x, y, layer);
    results.builtin[i] = tex2DLayered<float4>(texture, x, y, layer);
}

int main() {
    std::vector<float> pixels(size_t(size) * size * layers * 4);
    for (size_t i = 0; i < pixels.size(); i++) pixels[i] = float(i);

    tp_texture_desc desc = {};
    desc.shape = TP_SHAPE_2D_LAYERED;
    desc.format = TP_FORMAT_F32X4;
    desc.width = desc.height = size;
    desc.layers = layers;
    desc.filter = TP_FILTER_LINEAR;
    desc.data = pixels.data();
    tp_texture *texture;
    if (tp_status status = tp_texture_create(&desc, &texture)) {
        fprintf(stderr, "%s\n", tp_last_error());
        return status == TP_ERROR_NO_DEVICE ? 77 : 1;
    }

    static Results got;
    sample<<<1, points>>>(tp_texture_handle(texture));
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaMemcpyFromSymbol(&got, results, sizeof got);
    tp_texture_destroy(texture);
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }

    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    bool same = memcmp(got.wrapper, got.builtin, sizeof got.wrapper) == 0;
    // Point 0 is clamped to the first pixel of the last row.
    bool right = got.wrapper[0].y == pixels[(size - 1) * size * 4 + 1];
    printf("%d samples: %s the builtin's bits, and the first is %s\n", points,
           same ? "all have" : "some lack", right ? "the expected pixel" : "wrong");
    return same && right ? 0 : 1;
}
