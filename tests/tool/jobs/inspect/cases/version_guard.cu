// nvcc's PTX has tex.3d alone, and clang would see the tex1Dfetch.
__global__ void sample(cudaTextureObject_t t, float *out) {
#if __CUDACC_VER_MAJOR__ >= 11
    *out = tex3D<float>(t, 0, 0, 0);
#else
    *out = tex1Dfetch<float>(t, 0);
#endif
}
