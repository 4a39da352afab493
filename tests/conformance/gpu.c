#include "gpu.h"

#include "sparse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gpu_check(cudaError_t status, const char *call) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "conformance: %s: %s\n", call, cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

const char *gpu_open(Gpu *gpu) {
    *gpu = (Gpu){0};
    int count;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
        status == cudaErrorStubLibrary)
        return cudaGetErrorString(status);
    gpu_check(status, "cudaGetDeviceCount");
    struct cudaFuncAttributes attributes;
    CUDA(cudaGetDeviceProperties(&gpu->properties, 0));
    CUDA(cudaFuncGetAttributes(&attributes, functions[0].kernel));
    CUDA(cudaMalloc((void **)&gpu->calls, POINTS * sizeof(Call)));
    gpu->arch = attributes.ptxVersion;
    return NULL;
}

static void free_storage(Allocation *allocation) {
    if (allocation->mipmapped)
        CUDA(cudaFreeMipmappedArray(allocation->mipmapped));
    else if (allocation->buffer)
        CUDA(cudaFree(allocation->buffer));
    else
        CUDA(cudaFreeArray(allocation->levels[0]));
    if (allocation->tiles) sparse_release(allocation);
}

void gpu_close(Gpu *gpu) {
    FOR_EACH(allocation, gpu->allocations) free_storage(*allocation);
    CUDA(cudaFree(gpu->calls));
    arena_free(&gpu->arena);
}

static struct cudaChannelFormatDesc channel_desc(Format format) {
    static const enum cudaChannelFormatKind kinds[] = {[CHANNEL_SIGNED] = cudaChannelFormatKindSigned,
                                                       [CHANNEL_UNSIGNED] = cudaChannelFormatKindUnsigned,
                                                       [CHANNEL_FLOAT] = cudaChannelFormatKindFloat},
                                            normalized[] = {[1] = cudaChannelFormatKindUnsignedNormalized8X1,
                                                            [2] = cudaChannelFormatKindUnsignedNormalized8X2,
                                                            [4] = cudaChannelFormatKindUnsignedNormalized8X4};
    int second = format.channels > 1 ? format.bits : 0, rest = format.channels > 2 ? format.bits : 0;
    return (struct cudaChannelFormatDesc){format.bits, second, rest, rest,
                                          format.kind == CHANNEL_NORMALIZED ? normalized[format.channels]
                                                                            : kinds[format.kind]};
}

static void allocate(Allocation *allocation) {
    const Image *image = &allocation->image;
    const Shape *shape = image->shape;
    struct cudaChannelFormatDesc channels = channel_desc(image->format);
    struct cudaExtent extent = {(size_t)image->size[0], shape->axes > 1 ? (size_t)image->size[1] : 0,
                                image->size[2] > 1 ? (size_t)image->size[2] : 0};
    unsigned flags = image->is_sparse ? cudaArraySparse : 0;
    if (shape->is_layered) flags |= cudaArrayLayered;
    if (shape->is_cube) flags |= cudaArrayCubemap;
    if (image->storage == STORAGE_SURFACE) flags |= cudaArraySurfaceLoadStore;
    if (image->storage == STORAGE_GATHER) flags |= cudaArrayTextureGather;

    if (image->storage == STORAGE_BUFFER) {
        CUDA(cudaMalloc(&allocation->buffer, image_level_bytes(image, 0)));
    } else if (image->storage == STORAGE_MIPMAPPED) {
        CUDA(cudaMallocMipmappedArray(&allocation->mipmapped, &channels, extent, (unsigned)image->levels,
                                      flags));
        for (int level = 0; level < image->levels; level++)
            CUDA(cudaGetMipmappedArrayLevel(&allocation->levels[level], allocation->mipmapped,
                                            (unsigned)level));
    } else {
        CUDA(cudaMalloc3DArray(&allocation->levels[0], &channels, extent, flags));
    }
}

void gpu_copy(const Allocation *allocation, Texel first, const int size[3], void *bytes,
              enum cudaMemcpyKind direction) {
    size_t pitch = (size_t)size[0] * format_bytes(allocation->image.format);
    struct cudaPitchedPtr host = {bytes, pitch, pitch, (size_t)size[1]};
    struct cudaPos position = {(size_t)first.at[0], (size_t)first.at[1], (size_t)first.at[2]};
    struct cudaMemcpy3DParms copy = {.extent = {(size_t)size[0], (size_t)size[1], (size_t)size[2]},
                                     .kind = direction};
    if (direction == cudaMemcpyHostToDevice)
        copy.srcPtr = host, copy.dstArray = allocation->levels[first.level], copy.dstPos = position;
    else
        copy.dstPtr = host, copy.srcArray = allocation->levels[first.level], copy.srcPos = position;
    CUDA(cudaMemcpy3D(&copy));
}

static void fill(const Allocation *allocation) {
    const Image *image = &allocation->image;
    Arena scratch = {0};
    unsigned char *bytes = arena_alloc(&scratch, image_level_bytes(image, 0), 1);
    for (int level = 0; level < image->levels; level++) {
        int size[3] = {image_size(image, level, 0), image_size(image, level, 1), image_size(image, level, 2)};
        image_fill(image, (Texel){.level = level}, size, bytes);
        if (allocation->buffer)
            CUDA(cudaMemcpy(allocation->buffer, bytes, image_level_bytes(image, 0), cudaMemcpyHostToDevice));
        else
            gpu_copy(allocation, (Texel){.level = level}, size, bytes, cudaMemcpyHostToDevice);
    }
    arena_free(&scratch);
}

const Allocation *gpu_allocation(Gpu *gpu, const Image *image) {
    FOR_EACH(known, gpu->allocations) {
        const Image *other = &(*known)->image;
        if (other->shape == image->shape && other->storage == image->storage &&
            other->is_sparse == image->is_sparse &&
            memcmp(&other->format, &image->format, sizeof(Format)) == 0)
            return *known;
    }
    Allocation *allocation = arena_new(&gpu->arena, Allocation, 1);
    list_add(&gpu->arena, &gpu->allocations, allocation);
    allocation->image = *image;
    allocate(allocation);
    if (!image->is_sparse) {
        fill(allocation);
        return allocation;
    }
    /* Only an array can say how large its tiles are, and the size that is wanted depends on them. */
    sparse_fit_image(allocation);
    free_storage(allocation);
    allocate(allocation);
    sparse_map_and_fill(allocation);
    return allocation;
}

uint64_t gpu_create_handle(const Allocation *allocation, const Setup *setup) {
    const Image *image = &allocation->image;
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource);
    if (allocation->buffer) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear.devPtr = allocation->buffer;
        resource.res.linear.desc = channel_desc(image->format);
        resource.res.linear.sizeInBytes = image_level_bytes(image, 0);
    } else if (allocation->mipmapped) {
        resource.resType = cudaResourceTypeMipmappedArray;
        resource.res.mipmap.mipmap = allocation->mipmapped;
    } else {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = allocation->levels[0];
    }
    struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = setup->is_linear ? cudaFilterModeLinear : cudaFilterModePoint,
        .mipmapFilterMode = setup->blends_levels ? cudaFilterModeLinear : cudaFilterModePoint,
        .normalizedCoords = image_is_normalized(image),
        .maxMipmapLevelClamp = (float)(image->levels - 1),
        .disableTrilinearOptimization = 1,
    };
    unsigned long long handle;
    if (image->storage == STORAGE_SURFACE)
        CUDA(cudaCreateSurfaceObject(&handle, &resource));
    else
        CUDA(cudaCreateTextureObject(&handle, &resource, &sampler, NULL));
    return handle;
}

void gpu_destroy_handle(const Allocation *allocation, uint64_t handle) {
    if (allocation->image.storage == STORAGE_SURFACE)
        CUDA(cudaDestroySurfaceObject(handle));
    else
        CUDA(cudaDestroyTextureObject(handle));
}

void gpu_launch(const Gpu *gpu, const Function *function, int variant, Call calls[POINTS]) {
    Call *on_device = gpu->calls;
    void *arguments[] = {&on_device, &variant};
    CUDA(cudaMemcpy(on_device, calls, POINTS * sizeof *calls, cudaMemcpyHostToDevice));
    gpu_check(cudaLaunchKernel(function->kernel, (dim3){1, 1, 1}, (dim3){POINTS, 1, 1}, arguments, 0, NULL),
              function->name);
    gpu_check(cudaMemcpy(calls, on_device, POINTS * sizeof *calls, cudaMemcpyDeviceToHost), function->name);
}
