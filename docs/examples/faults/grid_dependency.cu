// The second kernel may start while the first still runs, and waits before it fetches what the first writes.
#include <cstdio>

__global__ void produce(float *texel) {
    cudaTriggerProgrammaticLaunchCompletion();
    for (long long start = clock64(); clock64() - start < 10000000;) continue;
    *texel = 7;
}

__global__ void consume(cudaTextureObject_t texture, float *out) {
    cudaGridDependencySynchronize();
#ifdef FENCE
    __threadfence_block();
#endif
    *out = tex1Dfetch<float>(texture, 0);
}

int main() {
    float *memory = nullptr, fetched = -1;
    cudaMalloc(&memory, 1024);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memory, cudaCreateChannelDesc<float>(), sizeof(float)};
    const cudaTextureDesc reading = {};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &reading, nullptr);

    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {1, 1, 0, nullptr, &early, 1};
    for (int round = 0; round < 2; round++) { // the first loads the kernels, which keeps them apart
        cudaMemset(memory, 0, 1024);
        produce<<<1, 1>>>(memory);
        cudaLaunchKernelEx(&launch, consume, texture, memory + 128);
        cudaMemcpy(&fetched, memory + 128, sizeof fetched, cudaMemcpyDeviceToHost);
    }
    printf("%g\n", static_cast<double>(fetched));
    return cudaGetLastError() != cudaSuccess;
}
