/* Images on the current device, and launches. They are made with CUDA's own calls, because libtexprobe has no
 * sparse or normalized arrays. A failed CUDA call ends the program: the context may be lost with it. */
#ifndef TEXPROBE_CONFORMANCE_GPU_H
#define TEXPROBE_CONFORMANCE_GPU_H

#include "points.h"

#include <cuda_runtime_api.h>

typedef struct {
    Image image;
    void *buffer;
    cudaMipmappedArray_t mipmapped;
    cudaArray_t levels[MOST_LEVELS];
    unsigned long long tiles; /* the memory behind a sparse array */
} Allocation;

/* Owns every allocation, until gpu_close. */
typedef struct {
    Arena arena;
    LIST(Allocation *) allocations;
    Call *calls;
    struct cudaDeviceProp properties;
    int arch; /* that the kernels were compiled for */
} Gpu;

#define CUDA(call) gpu_check(call, #call)
void gpu_check(cudaError_t status, const char *call);

/* Returns NULL, or why there is no GPU to use. */
const char *gpu_open(Gpu *gpu);
void gpu_close(Gpu *gpu);

/* The filled allocation for an image, made on first use. Its own image has the sizes of a sparse one. */
const Allocation *gpu_allocation(Gpu *gpu, const Image *image);
/* A surface object if the image is for one, or else a texture object. */
uint64_t gpu_create_handle(const Allocation *allocation, const Setup *setup);
void gpu_destroy_handle(const Allocation *allocation, uint64_t handle);
/* Copies a box of packed texels, to the device or from it. */
void gpu_copy(const Allocation *allocation, Texel first, const int size[3], void *bytes,
              enum cudaMemcpyKind direction);
void gpu_launch(const Gpu *gpu, const Function *function, int variant, Call calls[POINTS]);

#endif
