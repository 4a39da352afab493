/* Written for CUDA 11, and unchanged: samples a row of two texels, first sharply and then smoothly. */
#include <stdio.h>

texture<float, 1, cudaReadModeElementType> row;

__global__ void sample(float *out, float x) {
    *out = tex1D(row, x);
}

int main() {
    const float texels[2] = {10, 20};
    float *out = NULL, results[2];
    cudaArray *array = NULL;
    if (cudaMalloc(&out, sizeof results) != cudaSuccess) {
        puts("no GPU");
        return 77;
    }
    cudaMallocArray(&array, &row.channelDesc, 2);
    cudaMemcpy2DToArray(array, 0, 0, texels, sizeof texels, sizeof texels, 1, cudaMemcpyHostToDevice);

    cudaBindTextureToArray(row, array);
    sample<<<1, 1>>>(out, 0.75f);
    row.filterMode = cudaFilterModeLinear;
    sample<<<1, 1>>>(out + 1, 0.75f);

    if (cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    printf("%g %g\n", results[0], results[1]);
    return 0;
}
