// None of these is an nvvm intrinsic or an asm alone.
__device__ float load(const float *p) {
    return __ldg(p);
}
__device__ float add(float *p, float v) {
    return atomicAdd(p, v);
}
__device__ float fused(float a, float b, float c) {
    return fmaf(a, b, c);
}
__device__ float fast_exp(float x) {
    return __expf(x);
}
__device__ float sine(float x) {
    return sinf(x);
}
