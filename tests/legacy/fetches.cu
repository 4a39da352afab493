/* Every fetch and surface function, and every element type, through a reference and through an object. */
#include "harness.h"

#include <initializer_list>
#include <type_traits>

const cudaTextureReadMode ELEMENTS = cudaReadModeElementType, NORMALIZED = cudaReadModeNormalizedFloat;

/* nvcc cannot register a variable with a comma in its name, so each function has a holder for each mode. */
#define HOLDER(name, type, mode)                                                                             \
    template <class T> struct name {                                                                         \
        static texture<T, type, mode> reference;                                                             \
    };                                                                                                       \
    template <class T> texture<T, type, mode> name<T>::reference;

/* No two arguments are alike, so that a swap shows. */
struct Arguments {
    int index = threadIdx.x, layer = index % 2, component = index % 4;
    float x = sample_x() / SIDE, y = sample_y() / SIDE - 0.3f, z = index % 7 * 0.2f - 0.5f;
    float level = index % 5 * 0.7f, dx = index % 3 * 0.1f, dy = index % 11 * 0.03f;
    float2 dx2 = {dx, 0.01f}, dy2 = {0.02f, dy};
    float4 dx4 = {dx, 0.01f, 0.04f, 0}, dy4 = {0.02f, dy, 0.07f, 0};
};

struct Shape {
    cudaExtent extent;
    unsigned flags;
};

/* The surface types have the same numbers. */
static Shape shape_of(int type) {
    switch (type) {
    case cudaTextureType1D: return {{SIDE, 0, 0}, 0};
    case cudaTextureType2D: return {{SIDE, SIDE, 0}, 0};
    case cudaTextureType3D: return {{SIDE, SIDE, SIDE}, 0};
    case cudaTextureType1DLayered: return {{SIDE, 0, 2}, cudaArrayLayered};
    case cudaTextureType2DLayered: return {{SIDE, SIDE, 2}, cudaArrayLayered};
    case cudaTextureTypeCubemap: return {{SIDE, SIDE, 6}, cudaArrayCubemap};
    default: return {{SIDE, SIDE, 12}, cudaArrayCubemap | cudaArrayLayered};
    }
}

enum Storage { LINEAR, ARRAY, GATHER, MIPMAP };

static cudaResourceDesc bind(textureReference &reference, int type, Storage storage) {
    const cudaChannelFormatDesc format = reference.channelDesc;
    const Shape shape = shape_of(type);
    if (storage == LINEAR) {
        float *buffer = new_buffer();
        OK(cudaBindTexture(0, &reference, buffer, &format));
        return resource(buffer, format, BUFFER_FLOATS * sizeof(float));
    }
    if (storage == MIPMAP) {
        cudaMipmappedArray_t mipmap = new_mipmap(format, shape.extent, shape.flags);
        OK(cudaBindTextureToMipmappedArray(&reference, mipmap, &format));
        return resource(mipmap);
    }
    cudaArray_t array =
        new_array(format, shape.extent, storage == GATHER ? cudaArrayTextureGather : shape.flags);
    OK(cudaBindTextureToArray(&reference, array, &format));
    return resource(array);
}

/* Sets every field, after the bind, and gives the object that has the same settings. */
static cudaTextureObject_t prepare(textureReference &reference, int type, cudaTextureReadMode mode,
                                   Storage storage) {
    const cudaResourceDesc memory = bind(reference, type, storage);
    const bool smooth =
        storage != LINEAR && (mode == NORMALIZED || reference.channelDesc.f == cudaChannelFormatKindFloat);
    cudaTextureDesc settings = sampler();
    settings.readMode = mode;
    reference.normalized = settings.normalizedCoords = storage != LINEAR;
    reference.filterMode = settings.filterMode = smooth ? cudaFilterModeLinear : cudaFilterModePoint;
    reference.addressMode[0] = settings.addressMode[0] =
        storage == LINEAR ? cudaAddressModeClamp : cudaAddressModeWrap;
    reference.addressMode[2] = settings.addressMode[2] =
        storage == LINEAR ? cudaAddressModeClamp : cudaAddressModeMirror;
    reference.sRGB = settings.sRGB = storage == ARRAY && mode == NORMALIZED;
    if (storage == MIPMAP) {
        reference.mipmapFilterMode = settings.mipmapFilterMode = settings.filterMode;
        reference.mipmapLevelBias = settings.mipmapLevelBias = 0.25f;
        reference.minMipmapLevelClamp = settings.minMipmapLevelClamp = 0.5f;
        reference.maxMipmapLevelClamp = settings.maxMipmapLevelClamp = 2.5f;
        reference.maxAnisotropy = settings.maxAnisotropy = smooth ? 4 : 0;
        reference.disableTrilinearOptimization = settings.disableTrilinearOptimization = mode == NORMALIZED;
    }
    return new_object(memory, settings);
}

typedef void Pair(void *results, void *expected, cudaTextureObject_t object);

static bool agree(Pair *pair, cudaTextureObject_t object, size_t result_bytes) {
    void *results = new_results(), *expected = new_results();
    pair<<<1, SAMPLES>>>(results, expected, object);
    return same(results, expected, SAMPLES * result_bytes);
}

template <class T> __device__ void store(void *out, T value) {
    static_cast<T *>(out)[threadIdx.x] = value;
}

/* `exactly` proves the type that the reference's overload returns. */
#define FETCH(function, type, storage, ...)                                                                  \
    HOLDER(function##Elements, type, ELEMENTS)                                                               \
    HOLDER(function##Normalized, type, NORMALIZED)                                                           \
    template <class Holder, class Result>                                                                    \
    __global__ void pair_##function(void *results, void *expected, cudaTextureObject_t object) {             \
        const Arguments at{};                                                                                \
        auto value = function(Holder::reference, __VA_ARGS__);                                               \
        Result *exactly = &value;                                                                            \
        store(results, *exactly);                                                                            \
        store(expected, function<Result>(object, __VA_ARGS__));                                              \
    }                                                                                                        \
    template <class T, cudaTextureReadMode mode, class Result> static bool agrees_##function() {             \
        typedef std::conditional_t<mode == ELEMENTS, function##Elements<T>, function##Normalized<T>> Holder; \
        return agree(pair_##function<Holder, Result>, prepare(Holder::reference, type, mode, storage),       \
                     sizeof(Result));                                                                        \
    }                                                                                                        \
    CASE(function##_reads_elements_and_normalized_floats) {                                                  \
        CHECK(agrees_##function<float4, ELEMENTS, float4>());                                                \
        CHECK(agrees_##function<uchar4, NORMALIZED, float4>());                                              \
    }

FETCH(tex1Dfetch, cudaTextureType1D, LINEAR, at.index)
FETCH(tex1D, cudaTextureType1D, ARRAY, at.x)
FETCH(tex2D, cudaTextureType2D, ARRAY, at.x, at.y)
FETCH(tex3D, cudaTextureType3D, ARRAY, at.x, at.y, at.z)
FETCH(tex1DLayered, cudaTextureType1DLayered, ARRAY, at.x, at.layer)
FETCH(tex2DLayered, cudaTextureType2DLayered, ARRAY, at.x, at.y, at.layer)
FETCH(texCubemap, cudaTextureTypeCubemap, ARRAY, at.x, at.y, at.z)
FETCH(texCubemapLayered, cudaTextureTypeCubemapLayered, ARRAY, at.x, at.y, at.z, at.layer)
FETCH(tex2Dgather, cudaTextureType2D, GATHER, at.x, at.y, at.component)
FETCH(tex1DLod, cudaTextureType1D, MIPMAP, at.x, at.level)
FETCH(tex2DLod, cudaTextureType2D, MIPMAP, at.x, at.y, at.level)
FETCH(tex3DLod, cudaTextureType3D, MIPMAP, at.x, at.y, at.z, at.level)
FETCH(tex1DLayeredLod, cudaTextureType1DLayered, MIPMAP, at.x, at.layer, at.level)
FETCH(tex2DLayeredLod, cudaTextureType2DLayered, MIPMAP, at.x, at.y, at.layer, at.level)
FETCH(texCubemapLod, cudaTextureTypeCubemap, MIPMAP, at.x, at.y, at.z, at.level)
FETCH(texCubemapLayeredLod, cudaTextureTypeCubemapLayered, MIPMAP, at.x, at.y, at.z, at.layer, at.level)
FETCH(tex1DGrad, cudaTextureType1D, MIPMAP, at.x, at.dx, at.dy)
FETCH(tex2DGrad, cudaTextureType2D, MIPMAP, at.x, at.y, at.dx2, at.dy2)
FETCH(tex3DGrad, cudaTextureType3D, MIPMAP, at.x, at.y, at.z, at.dx4, at.dy4)
FETCH(tex1DLayeredGrad, cudaTextureType1DLayered, MIPMAP, at.x, at.layer, at.dx, at.dy)
FETCH(tex2DLayeredGrad, cudaTextureType2DLayered, MIPMAP, at.x, at.y, at.layer, at.dx2, at.dy2)
FETCH(texCubemapGrad, cudaTextureTypeCubemap, MIPMAP, at.x, at.y, at.z, at.dx4, at.dy4)
FETCH(texCubemapLayeredGrad, cudaTextureTypeCubemapLayered, MIPMAP, at.x, at.y, at.z, at.layer, at.dx4,
      at.dy4)

template <class... T> static void check_elements() {
    for (bool agrees : {agrees_tex1Dfetch<T, ELEMENTS, T>()...}) CHECK(agrees);
}

template <class Result, class... T> static void check_normalized() {
    for (bool agrees : {agrees_tex1Dfetch<T, NORMALIZED, Result>()...}) CHECK(agrees);
}

CASE(every_element_type) {
    check_elements<char, signed char, unsigned char, char1, uchar1, char2, uchar2, char4, uchar4>();
    check_elements<short, unsigned short, short1, ushort1, short2, ushort2, short4, ushort4>();
    check_elements<int, unsigned, int1, uint1, int2, uint2, int4, uint4, float, float1, float2>();
}

CASE(every_normalized_type) {
    check_normalized<float, char, signed char, unsigned char, short, unsigned short>();
    check_normalized<float1, char1, uchar1, short1, ushort1>();
    check_normalized<float2, char2, uchar2, short2, ushort2>();
    check_normalized<float4, char4, short4, ushort4>();
}

CASE(gather_returns_four_of_the_channel_type) {
    CHECK(agrees_tex2Dgather<signed char, ELEMENTS, char4>());
    CHECK(agrees_tex2Dgather<ushort2, ELEMENTS, ushort4>());
    CHECK(agrees_tex2Dgather<int1, ELEMENTS, int4>());
    CHECK(agrees_tex2Dgather<float, ELEMENTS, float4>());
    CHECK(agrees_tex2Dgather<short, NORMALIZED, float4>());
}

static cudaSurfaceObject_t bind(surfaceReference &reference, int type, cudaChannelFormatDesc format) {
    const Shape shape = shape_of(type);
    cudaArray_t array = new_array(format, shape.extent, shape.flags | cudaArraySurfaceLoadStore);
    const cudaResourceDesc memory = resource(array);
    cudaSurfaceObject_t object = 0;
    OK(cudaBindSurfaceToArray(&reference, array, &format));
    OK(cudaCreateSurfaceObject(&object, &memory));
    return object;
}

/* Each thread has a texel of its own. */
struct Place {
    int index = threadIdx.x, x = index % SIDE * sizeof(float2), y = index / SIDE, z = index % 2,
        face = index % 6;
    float2 written = {index + 0.5f, -1.0f - index};
};

#define SURFACE(name, type, texels, ...)                                                                     \
    surface<void, type> name##_reference;                                                                    \
    __global__ void read_##name(void *results, void *expected, cudaSurfaceObject_t object) {                 \
        const Place at{};                                                                                    \
        float2 value = name##read<float2>(name##_reference, __VA_ARGS__, cudaBoundaryModeClamp);             \
        if (at.index % 3 == 1) name##read(&value, name##_reference, __VA_ARGS__);                            \
        if (at.index % 3 == 2) name##read(&value, name##_reference, __VA_ARGS__, int(sizeof value));         \
        store(results, value);                                                                               \
        store(expected, name##read<float2>(object, __VA_ARGS__));                                            \
    }                                                                                                        \
    __global__ void write_##name() {                                                                         \
        const Place at{};                                                                                    \
        if (at.index >= texels) return;                                                                      \
        if (at.index % 2 == 0) name##write(at.written, name##_reference, __VA_ARGS__);                       \
        if (at.index % 2 == 1) name##write(at.written, name##_reference, __VA_ARGS__, int(sizeof(float2)));  \
    }                                                                                                        \
    __global__ void written_##name(void *results, void *expected, cudaSurfaceObject_t object) {              \
        const Place at{};                                                                                    \
        if (at.index >= texels) return;                                                                      \
        store(results, name##read<float2>(object, __VA_ARGS__));                                             \
        store(expected, at.written);                                                                         \
    }                                                                                                        \
    CASE(name##_reads_and_writes) {                                                                          \
        cudaSurfaceObject_t object = bind(name##_reference, type, cudaCreateChannelDesc<float2>());          \
        CHECK(agree(read_##name, object, sizeof(float2)));                                                   \
        write_##name<<<1, SAMPLES>>>();                                                                      \
        CHECK(agree(written_##name, object, sizeof(float2)));                                                \
    }

SURFACE(surf1D, cudaSurfaceType1D, SIDE, at.x)
SURFACE(surf2D, cudaSurfaceType2D, SAMPLES, at.x, at.y)
SURFACE(surf3D, cudaSurfaceType3D, SAMPLES, at.x, at.y, at.face)
SURFACE(surf1DLayered, cudaSurfaceType1DLayered, SIDE, at.x, at.z)
SURFACE(surf2DLayered, cudaSurfaceType2DLayered, SAMPLES, at.x, at.y, at.z)
SURFACE(surfCubemap, cudaSurfaceTypeCubemap, SAMPLES, at.x, at.y, at.face)
SURFACE(surfCubemapLayered, cudaSurfaceTypeCubemapLayered, SAMPLES, at.x, at.y, at.face + 6 * at.z)

/* The second read must see the write between the two, and the far ones must follow their boundary modes. */
__global__ void update_doubles(void *results, void *expected, cudaSurfaceObject_t object) {
    const Place at{};
    const double before = __longlong_as_double(surf2Dread<long long>(object, at.x, at.y));
    const double first = surf2Dread<double>(surf2D_reference, at.x, at.y);
    surf2Dwrite(before + 1, surf2D_reference, at.x, at.y);
    surf2Dwrite(9.0, surf2D_reference, at.x, at.y + SIDE, cudaBoundaryModeZero);
    const double outside = surf2Dread<double>(surf2D_reference, at.x, -1, cudaBoundaryModeZero);
    store(results, surf2Dread<double>(surf2D_reference, at.x, at.y) + outside + (first - before));
    store(expected, before + 1);
}

CASE(surface_holds_a_type_that_objects_do_not_know) {
    cudaArray_t array = new_array(cudaCreateChannelDesc<int2>(), {SIDE, SIDE, 0}, cudaArraySurfaceLoadStore);
    const cudaResourceDesc memory = resource(array);
    const surfaceReference *found = NULL;
    cudaSurfaceObject_t object = 0;
    OK(cudaCreateSurfaceObject(&object, &memory));
    OK(cudaGetSurfaceReference(&found, &surf2D_reference));
    CHECK(found == &surf2D_reference);
    OK(cudaBindSurfaceToArray(surf2D_reference, array, cudaCreateChannelDesc<int2>()));
    OK(cudaBindSurfaceToArray(surf2D_reference, array));
    CHECK(agree(update_doubles, object, sizeof(double)));
}
