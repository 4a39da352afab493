// Two kernels for `texprobe inspect`. The second is a benchmark that measures nothing.
#include <cstdio>

__global__ void show(cudaTextureObject_t texture) {
    printf("%u: %f\n", threadIdx.x, tex2D<float>(texture, 0.5f, 0.5f));
}

__global__ void benchmark(cudaTextureObject_t texture) {
    [[maybe_unused]] float sum = 0;
    for (int i = 0; i < 4; i++) sum += tex1Dfetch<float>(texture, i);
}
