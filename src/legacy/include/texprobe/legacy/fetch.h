/* Reading and writing through references in device code. In the PTX a reference is a 64-bit handle, as a
 * texture object is, so each call passes its handle to the toolkit's function of the same name. That compiles
 * to the instruction that CUDA 11 gave, and needs none of device.h, which keeps this header quick to include.
 */
#ifndef TEXPROBE_LEGACY_FETCH_H
#define TEXPROBE_LEGACY_FETCH_H

#define TP_LEGACY_DEVICE static __device__ __forceinline__

__attribute__((unused)) TP_LEGACY_DEVICE unsigned long long tp_legacy_same(unsigned long long handle) {
    return handle;
}

/* nvcc allows no cast of a reference and no pointer to one, but passes it to a function as its handle. */
template <class Reference> TP_LEGACY_DEVICE unsigned long long tp_legacy_handle(Reference reference) {
    return reinterpret_cast<unsigned long long (*)(Reference)>(tp_legacy_same)(reference);
}

/* The handle of a reference, for an "l" operand of inline PTX or for any function that takes a texture or
 * surface object. It holds for the running kernel only. */
template <class T, int dim, enum cudaTextureReadMode mode>
TP_LEGACY_DEVICE cudaTextureObject_t tp_reference_handle(texture<T, dim, mode> reference) {
    return tp_legacy_handle(reference);
}

template <class T, int dim>
TP_LEGACY_DEVICE cudaSurfaceObject_t tp_reference_handle(surface<T, dim> reference) {
    return tp_legacy_handle(reference);
}

/* What a fetch and a gather return. Only the element types that CUDA 11 could read have a `type`. */
template <class T, enum cudaTextureReadMode mode> struct tp_legacy_fetched {};
template <class T, enum cudaTextureReadMode mode> struct tp_legacy_gathered {};

/* A surface holds any type of 1, 2, 4, 8 or 16 bytes. One that the toolkit does not know travels as bits. */
template <size_t size> struct tp_legacy_surface_bits;
template <> struct tp_legacy_surface_bits<1> {
    typedef unsigned char type;
};
template <> struct tp_legacy_surface_bits<2> {
    typedef unsigned short type;
};
template <> struct tp_legacy_surface_bits<4> {
    typedef unsigned int type;
};
template <> struct tp_legacy_surface_bits<8> {
    typedef uint2 type;
};
template <> struct tp_legacy_surface_bits<16> {
    typedef uint4 type;
};
template <class T> struct tp_legacy_stored {
    typedef typename tp_legacy_surface_bits<sizeof(T)>::type type;
};

template <class To, class From> TP_LEGACY_DEVICE To tp_legacy_cast(const From &from) {
    To to;
    memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof to);
    return to;
}

/* For the overloads that take a size: runs `statement` with Bits as the type of that size. */
#define TP_LEGACY_CASE(bytes, statement)                                                                     \
    case bytes: {                                                                                            \
        typedef tp_legacy_surface_bits<bytes>::type Bits;                                                    \
        statement;                                                                                           \
        break;                                                                                               \
    }
#define TP_LEGACY_WITH_BITS(size, statement)                                                                 \
    switch (size) {                                                                                          \
        TP_LEGACY_CASE(1, statement)                                                                         \
        TP_LEGACY_CASE(2, statement)                                                                         \
        TP_LEGACY_CASE(4, statement)                                                                         \
        TP_LEGACY_CASE(8, statement)                                                                         \
        TP_LEGACY_CASE(16, statement)                                                                        \
    default: __trap();                                                                                       \
    }

template <class Bits, class T> TP_LEGACY_DEVICE void tp_legacy_put(T *result, Bits bits) {
    memcpy(static_cast<void *>(result), &bits, sizeof bits);
}

template <class Bits, class T> TP_LEGACY_DEVICE Bits tp_legacy_take(const T &value) {
    Bits bits = Bits();
    if (sizeof bits > sizeof value) __trap();
    memcpy(&bits, static_cast<const void *>(&value), sizeof bits < sizeof value ? sizeof bits : sizeof value);
    return bits;
}

#include <texprobe/legacy_overloads.h>

#undef TP_LEGACY_CASE
#undef TP_LEGACY_WITH_BITS

template <bool holds> struct tp_legacy_one_size_must_divide_the_other;
template <> struct tp_legacy_one_size_must_divide_the_other<true> {};

/* Element `index` of the bound memory, taken as an array of As. The bind stays as it is: a float4 from a
 * texture<int> is four fetches, and a double from a texture<int2> is one. */
template <class As, class T>
TP_LEGACY_DEVICE As tp_fetch_as(texture<T, cudaTextureType1D, cudaReadModeElementType> reference, int index) {
    (void)tp_legacy_one_size_must_divide_the_other<sizeof(As) % sizeof(T) == 0 ||
                                                   sizeof(T) % sizeof(As) == 0>();
    const int texels = static_cast<int>((sizeof(As) + sizeof(T) - 1) / sizeof(T));
    const int parts = static_cast<int>((sizeof(T) + sizeof(As) - 1) / sizeof(As));
    const int part = index & (parts - 1); /* a texel's size is a power of two */
    T fetched[texels];
    for (int texel = 0; texel < texels; texel++)
        fetched[texel] = tex1Dfetch(reference, (index - part) / parts * texels + texel);
    As result;
    memcpy(static_cast<void *>(&result), reinterpret_cast<char *>(fetched) + part * sizeof(As),
           sizeof result);
    return result;
}

#endif
