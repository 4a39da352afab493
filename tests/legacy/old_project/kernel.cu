/* A program as CUDA 4 allowed, in three languages. Each folder beside this file builds it in another way. */
#include <texture_fetch_functions.h>

texture<float> table;
__constant__ float gain;

__global__ void scale_next(float *out) {
    out[threadIdx.x] = saturate(__shfl_down(tex1Dfetch(table, threadIdx.x), 1) * gain);
}

const textureReference *table_reference() {
    const textureReference *found = NULL;
    cudaGetTextureReference(&found, &table);
    return found;
}

void launch(float *out) {
    const float quarter = 0.25f;
    cudaMemcpyToSymbol("gain", &quarter, sizeof quarter);
    scale_next<<<1, 32>>>(out);
}
