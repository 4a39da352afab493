#include "units.h"

static texture<float, 2> image;

#ifdef __CUDACC_RDC__
texture<float> declared_extern;
#endif

static __global__ void read_image(float *out) {
    out[threadIdx.x] = tex2D(image, sample_x(), sample_y());
}
static __global__ void read_per_file(float *out) {
    out[threadIdx.x] = tex1Dfetch(per_file, threadIdx.x);
}
static __global__ void read_shared(float *out) {
    out[threadIdx.x] = tex1Dfetch(Shared<float>::samples, threadIdx.x);
}

template <Reader *reader> static void launch(float *out) {
    reader<<<1, SAMPLES>>>(out);
}

static cudaError_t bind_per_file(const float *buffer) {
    return cudaBindTexture(0, per_file, buffer);
}

static cudaError_t bind_smoothly(textureReference *reference, cudaArray_t plane) {
    cudaError_t status = cudaBindTextureToArray(reference, plane, &reference->channelDesc);
    reference->filterMode = cudaFilterModeLinear;
    return status;
}

const Unit *other_unit() {
    static const Unit unit = {
        &image, launch<read_image>, bind_per_file, launch<read_per_file>, launch<read_shared>, bind_smoothly};
    return &unit;
}
