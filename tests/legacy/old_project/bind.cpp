#include <cuda_runtime.h>

const textureReference *table_reference();
void launch(float *out);

/* False if the reference is unknown, which shows without a GPU too. */
extern "C" int has_reference() {
    return table_reference() != NULL;
}

extern "C" void sample(float *results, size_t count) {
    const float texels[32] = {0, 1, 2, 8};
    float *memory = NULL;
    cudaMalloc(&memory, 2 * sizeof texels);
    cudaMemcpy(memory, texels, sizeof texels, cudaMemcpyHostToDevice);
    cudaBindTexture(NULL, table_reference(), memory, &table_reference()->channelDesc, sizeof texels);
    launch(memory + 32);
    cudaThreadSynchronize();
    cudaMemcpy(results, memory + 32, count * sizeof *results, cudaMemcpyDeviceToHost);
}
