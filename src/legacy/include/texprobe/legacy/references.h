/* The base structs and the C calls of the reference API, for any C or C++ compiler.
 *
 * The tp_legacy_ names are how this header reaches its library; programs use CUDA's names. The library keeps
 * pointers to references, which have static storage, and never owns the memory that is bound to them. */
#ifndef TEXPROBE_LEGACY_REFERENCES_H
#define TEXPROBE_LEGACY_REFERENCES_H

#include <cuda_runtime_api.h>
#include <limits.h>

#define TP_LEGACY_CALL __attribute__((unused)) static __inline__ cudaError_t

#ifdef __cplusplus
extern "C" {
#endif

struct textureReference;
struct surfaceReference;

/* Why this thread's latest failed call failed, or "". */
const char *tp_last_error(void);

void tp_legacy_register_texture(const struct textureReference *reference, const void *anchor,
                                const char *symbol, const char *name, int type, int normalized_read);
void tp_legacy_register_surface(const struct surfaceReference *reference, const void *anchor,
                                const char *symbol, const char *name, int type);
void tp_legacy_field_changed(const void *field);

cudaError_t tp_legacy_bind_linear(size_t *offset, const struct textureReference *reference,
                                  const void *pointer, const struct cudaChannelFormatDesc *format,
                                  size_t size);
cudaError_t tp_legacy_bind_pitched(size_t *offset, const struct textureReference *reference,
                                   const void *pointer, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, size_t pitch);
cudaError_t tp_legacy_bind_array(const struct textureReference *reference, cudaArray_const_t array,
                                 const struct cudaChannelFormatDesc *format);
cudaError_t tp_legacy_bind_mipmap(const struct textureReference *reference, cudaMipmappedArray_const_t mipmap,
                                  const struct cudaChannelFormatDesc *format);
cudaError_t tp_legacy_bind_surface(const struct surfaceReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format);
cudaError_t tp_legacy_unbind(const struct textureReference *reference);
cudaError_t tp_legacy_offset(size_t *offset, const struct textureReference *reference);
cudaError_t tp_legacy_find_texture(const struct textureReference **reference, const void *symbol);
cudaError_t tp_legacy_find_surface(const struct surfaceReference **reference, const void *symbol);
cudaError_t tp_legacy_array_format(const char *call, struct cudaChannelFormatDesc *format,
                                   cudaArray_const_t array);
cudaError_t tp_legacy_mipmap_format(struct cudaChannelFormatDesc *format, cudaMipmappedArray_const_t mipmap);

#ifdef __cplusplus
}

/* CUDA 11 read a reference's fields at each launch. We cannot see every launch, so a field passes a new value
 * on when it is assigned. It has the size and layout of a plain T. */
template <class T> struct tp_legacy_field {
    T value;

#if __cplusplus >= 201103L
    tp_legacy_field() = default;
    tp_legacy_field(const tp_legacy_field &) = default;
#endif

    operator T() const {
        return value;
    }
    tp_legacy_field &operator=(T assigned) {
        value = assigned;
        tp_legacy_field_changed(this);
        return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies one number.
    tp_legacy_field &operator=(const tp_legacy_field &other) {
        *this = other.value;
        return *this;
    }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define TP_LEGACY_UPDATE(operation)                                                                          \
    template <class Operand> tp_legacy_field &operator operation## = (const Operand &operand) {              \
        return *this = static_cast<T>(value operation operand);                                              \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    TP_LEGACY_UPDATE(+)
    TP_LEGACY_UPDATE(-)
    TP_LEGACY_UPDATE(*)
    TP_LEGACY_UPDATE(/)
    TP_LEGACY_UPDATE(%)
    TP_LEGACY_UPDATE(&)
    TP_LEGACY_UPDATE(|)
    TP_LEGACY_UPDATE(^)
    TP_LEGACY_UPDATE(<<)
    TP_LEGACY_UPDATE(>>)
#undef TP_LEGACY_UPDATE

    tp_legacy_field &operator++() {
        return *this += T(1);
    }
    tp_legacy_field &operator--() {
        return *this -= T(1);
    }
    T operator++(int) {
        const T before = value;
        ++*this;
        return before;
    }
    T operator--(int) {
        const T before = value;
        --*this;
        return before;
    }
};

#define TP_LEGACY_FIELD(type) tp_legacy_field<type>
#define TP_LEGACY_DEFAULT(value) = value
#else
/* C cannot notice an assignment, so it must not compile one. */
#define TP_LEGACY_FIELD(type) const type
#define TP_LEGACY_DEFAULT(value)
#endif

struct textureReference {
    TP_LEGACY_FIELD(int) normalized;
    TP_LEGACY_FIELD(enum cudaTextureFilterMode) filterMode;
    TP_LEGACY_FIELD(enum cudaTextureAddressMode) addressMode[3];
    struct cudaChannelFormatDesc channelDesc; /* plain, because only a bind reads it */
    TP_LEGACY_FIELD(int) sRGB;
    TP_LEGACY_FIELD(unsigned int) maxAnisotropy;
    TP_LEGACY_FIELD(enum cudaTextureFilterMode) mipmapFilterMode;
    TP_LEGACY_FIELD(float) mipmapLevelBias;
    TP_LEGACY_FIELD(float) minMipmapLevelClamp;
    TP_LEGACY_FIELD(float) maxMipmapLevelClamp;
    TP_LEGACY_FIELD(int) disableTrilinearOptimization;
    int tp_reserved[14]; /* keeps CUDA 11's size */
};

struct surfaceReference {
    struct cudaChannelFormatDesc channelDesc;
};

TP_LEGACY_CALL cudaBindTexture(size_t *offset, const struct textureReference *reference, const void *pointer,
                               const struct cudaChannelFormatDesc *format,
                               size_t size TP_LEGACY_DEFAULT(UINT_MAX)) {
    return tp_legacy_bind_linear(offset, reference, pointer, format, size);
}

TP_LEGACY_CALL cudaBindTexture2D(size_t *offset, const struct textureReference *reference,
                                 const void *pointer, const struct cudaChannelFormatDesc *format,
                                 size_t width, size_t height, size_t pitch) {
    return tp_legacy_bind_pitched(offset, reference, pointer, format, width, height, pitch);
}

TP_LEGACY_CALL cudaBindTextureToArray(const struct textureReference *reference, cudaArray_const_t array,
                                      const struct cudaChannelFormatDesc *format) {
    return tp_legacy_bind_array(reference, array, format);
}

TP_LEGACY_CALL cudaBindTextureToMipmappedArray(const struct textureReference *reference,
                                               cudaMipmappedArray_const_t mipmap,
                                               const struct cudaChannelFormatDesc *format) {
    return tp_legacy_bind_mipmap(reference, mipmap, format);
}

TP_LEGACY_CALL cudaBindSurfaceToArray(const struct surfaceReference *reference, cudaArray_const_t array,
                                      const struct cudaChannelFormatDesc *format) {
    return tp_legacy_bind_surface(reference, array, format);
}

TP_LEGACY_CALL cudaUnbindTexture(const struct textureReference *reference) {
    return tp_legacy_unbind(reference);
}

TP_LEGACY_CALL cudaGetTextureAlignmentOffset(size_t *offset, const struct textureReference *reference) {
    return tp_legacy_offset(offset, reference);
}

TP_LEGACY_CALL cudaGetTextureReference(const struct textureReference **reference, const void *symbol) {
    return tp_legacy_find_texture(reference, symbol);
}

TP_LEGACY_CALL cudaGetSurfaceReference(const struct surfaceReference **reference, const void *symbol) {
    return tp_legacy_find_surface(reference, symbol);
}

#undef TP_LEGACY_FIELD
#undef TP_LEGACY_DEFAULT

#endif
