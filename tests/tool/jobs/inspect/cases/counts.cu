// The back end merges these eight fetches into one.
__global__ void repeated(cudaTextureObject_t t, float *out) {
    float sum = 0;
    for (int i = 0; i < 8; i++) sum += tex1D<float>(t, 1);
    *out = sum;
}

// clang has one fetch here and nvcc five.
__global__ void march(cudaTextureObject_t t, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += tex3D<float>(t, (float)i, 0, 0);
    *out = sum;
}
