/* The texture and surface templates, their C++ bind calls, and how their variables become known to the
 * library. For nvcc only. It keeps to C++03, as some old code does. */
#ifndef TEXPROBE_LEGACY_TEMPLATES_H
#define TEXPROBE_LEGACY_TEMPLATES_H

#include "references.h"

/* The attribute makes nvcc treat a variable of this type as CUDA 11 did: it becomes a .texref in the PTX. */
template <class T, int dim = cudaTextureType1D, enum cudaTextureReadMode mode = cudaReadModeElementType>
struct __device_builtin_texture_type__ texture : textureReference {
    __host__ texture(int normalize = 0, enum cudaTextureFilterMode filter = cudaFilterModePoint,
                     enum cudaTextureAddressMode address = cudaAddressModeClamp)
        : textureReference() {
        tp_set(normalize, filter, address, cudaCreateChannelDesc<T>());
    }

    __host__ texture(int normalize, enum cudaTextureFilterMode filter, enum cudaTextureAddressMode address,
                     struct cudaChannelFormatDesc format)
        : textureReference() {
        tp_set(normalize, filter, address, format);
    }

  private:
    __host__ void tp_set(int normalize, enum cudaTextureFilterMode filter,
                         enum cudaTextureAddressMode address, const cudaChannelFormatDesc &format) {
        normalized.value = normalize;
        filterMode.value = filter;
        addressMode[0].value = addressMode[1].value = addressMode[2].value = address;
        channelDesc = format;
    }
};

template <class T, int dim = cudaSurfaceType1D>
struct __device_builtin_surface_type__ surface : surfaceReference {
    __host__ surface() {
        channelDesc = cudaCreateChannelDesc<T>();
    }

    __host__ surface(struct cudaChannelFormatDesc format) {
        channelDesc = format;
    }
};

/* CUDA gives out a module only for one of its kernels, so every file gets a kernel that we can name. */
static __global__ void tp_legacy_anchor() {}

/* nvcc appends start-up code to each file, which calls these for each reference. The CUDA runtime no longer
 * has them; being static, each file's copy adds its own anchor. `symbol` is really the name in the PTX. */
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
__attribute__((unused)) static inline void __cudaRegisterTexture(void **, const textureReference *reference,
                                                                 const void **symbol, const char *name,
                                                                 int type, int normalized_read, int) {
    tp_legacy_register_texture(reference, reinterpret_cast<const void *>(tp_legacy_anchor),
                               reinterpret_cast<const char *>(symbol), name, type, normalized_read);
}

__attribute__((unused)) static inline void __cudaRegisterSurface(void **, const surfaceReference *reference,
                                                                 const void **symbol, const char *name,
                                                                 int type, int) {
    tp_legacy_register_surface(reference, reinterpret_cast<const void *>(tp_legacy_anchor),
                               reinterpret_cast<const char *>(symbol), name, type);
}
}
// NOLINTEND(bugprone-reserved-identifier)

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTexture(size_t *offset, const texture<T, dim, mode> &reference, const void *pointer,
                               const cudaChannelFormatDesc &format, size_t size = UINT_MAX) {
    return tp_legacy_bind_linear(offset, &reference, pointer, &format, size);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTexture(size_t *offset, const texture<T, dim, mode> &reference, const void *pointer,
                               size_t size = UINT_MAX) {
    return tp_legacy_bind_linear(offset, &reference, pointer, &reference.channelDesc, size);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTexture2D(size_t *offset, const texture<T, dim, mode> &reference, const void *pointer,
                                 const cudaChannelFormatDesc &format, size_t width, size_t height,
                                 size_t pitch) {
    return tp_legacy_bind_pitched(offset, &reference, pointer, &format, width, height, pitch);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTexture2D(size_t *offset, const texture<T, dim, mode> &reference, const void *pointer,
                                 size_t width, size_t height, size_t pitch) {
    return tp_legacy_bind_pitched(offset, &reference, pointer, &reference.channelDesc, width, height, pitch);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTextureToArray(const texture<T, dim, mode> &reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc &format) {
    return tp_legacy_bind_array(&reference, array, &format);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTextureToArray(const texture<T, dim, mode> &reference, cudaArray_const_t array) {
    cudaChannelFormatDesc format;
    const cudaError_t status = tp_legacy_array_format("cudaBindTextureToArray", &format, array);
    return status != cudaSuccess ? status : tp_legacy_bind_array(&reference, array, &format);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTextureToMipmappedArray(const texture<T, dim, mode> &reference,
                                               cudaMipmappedArray_const_t mipmap,
                                               const cudaChannelFormatDesc &format) {
    return tp_legacy_bind_mipmap(&reference, mipmap, &format);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaBindTextureToMipmappedArray(const texture<T, dim, mode> &reference,
                                               cudaMipmappedArray_const_t mipmap) {
    cudaChannelFormatDesc format;
    const cudaError_t status = tp_legacy_mipmap_format(&format, mipmap);
    return status != cudaSuccess ? status : tp_legacy_bind_mipmap(&reference, mipmap, &format);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaUnbindTexture(const texture<T, dim, mode> &reference) {
    return tp_legacy_unbind(&reference);
}

template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_CALL cudaGetTextureAlignmentOffset(size_t *offset, const texture<T, dim, mode> &reference) {
    return tp_legacy_offset(offset, &reference);
}

template <class T, int dim>
TP_LEGACY_CALL cudaBindSurfaceToArray(const surface<T, dim> &reference, cudaArray_const_t array,
                                      const cudaChannelFormatDesc &format) {
    return tp_legacy_bind_surface(&reference, array, &format);
}

template <class T, int dim>
TP_LEGACY_CALL cudaBindSurfaceToArray(const surface<T, dim> &reference, cudaArray_const_t array) {
    cudaChannelFormatDesc format;
    const cudaError_t status = tp_legacy_array_format("cudaBindSurfaceToArray", &format, array);
    return status != cudaSuccess ? status : tp_legacy_bind_surface(&reference, array, &format);
}

#endif
