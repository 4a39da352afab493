// Each family of wrappers is a switch over the shapes, and each shape lists its coordinates once.
#include "calls.h"

#include <texprobe/host.h>

#include <cstring>

#define BOTH_SIDES static __host__ __device__

#define AT_1D call.at[0]
#define AT_2D AT_1D, call.at[1]
#define AT_3D AT_2D, call.at[2]
#define AT_1DLayered AT_1D, call.layer
#define AT_2DLayered AT_2D, call.layer
#define AT_Cubemap AT_3D
#define AT_CubemapLayered AT_3D, call.layer

#define INDEX_1D call.index[0]
#define INDEX_2D INDEX_1D, call.index[1]
#define INDEX_3D INDEX_2D, call.index[2]
#define INDEX_1DLayered INDEX_1D, call.layer
#define INDEX_2DLayered INDEX_2D, call.layer
#define INDEX_Cubemap INDEX_2DLayered
#define INDEX_CubemapLayered INDEX_2DLayered

#define GRADIENT_1D(of) of[0]
#define GRADIENT_2D(of) make_float2((of)[0], (of)[1])
#define GRADIENT_3D(of) make_float4((of)[0], (of)[1], (of)[2], 0)
#define GRADIENTS(axes) GRADIENT_##axes(call.gradient_x), GRADIENT_##axes(call.gradient_y)

// X(the constant, the shape in a wrapper's name, its axes)
#define LINE(X) X(1D, 1D, 1D)
#define PLANE(X) X(2D, 2D, 2D)
#define VOLUME(X) X(3D, 3D, 3D)
#define LINES(X) X(1D_LAYERED, 1DLayered, 1D)
#define PLANES(X) X(2D_LAYERED, 2DLayered, 2D)
#define CUBES(X) X(CUBEMAP, Cubemap, 3D) X(CUBEMAP_LAYERED, CubemapLayered, 3D)
#define FLAT(X) LINE(X) PLANE(X) VOLUME(X) LINES(X) PLANES(X)

#define ON(operation, shape) ((operation) * 16 + (shape))
#define CASE(operation, shape) case ON(OPERATION_##operation, TP_SHAPE_##shape)

template <class T> BOTH_SIDES bool keep(Answer &answer, T result) {
    memcpy(answer.words, &result, sizeof result);
    return true;
}

BOTH_SIDES bool keep(Answer &answer, ushort4 halves) {
    return keep(answer, make_uint2(halves.x | unsigned(halves.y) << 16, halves.z | unsigned(halves.w) << 16));
}

template <class T> BOTH_SIDES T value_of(const Call &call) {
    T value;
    memcpy(&value, call.value, sizeof value);
    return value;
}

// clang-format off
#define HALVES(wrapper, ...) \
    (call.variant % 2 ? keep(answer, wrapper##_uint2(handle, __VA_ARGS__)) \
                      : keep(answer, wrapper##_ushort4(handle, __VA_ARGS__)))

#define FETCH(constant, shape, axes) \
    CASE(FETCH, constant): return keep(answer, tp_tex##shape##_uint4(handle, AT_##shape)); \
    CASE(HALF, constant): return HALVES(tp_tex##shape##Half, AT_##shape); \
    CASE(LOD, constant): return keep(answer, tp_tex##shape##Lod_float4(handle, AT_##shape, call.lod)); \
    CASE(LOD_HALF, constant): return HALVES(tp_tex##shape##LodHalf, AT_##shape, call.lod); \
    CASE(GRAD, constant): return keep(answer, tp_tex##shape##Grad_int4(handle, AT_##shape, GRADIENTS(axes))); \
    CASE(GRAD_HALF, constant): return HALVES(tp_tex##shape##GradHalf, AT_##shape, GRADIENTS(axes)); \
    CASE(SIZE, constant): return keep(answer, texture_size(handle, call));

#define OFFSET(constant, shape, axes) \
    CASE(OFFSET, constant): return keep(answer, tp_tex##shape##Offset_uint4(handle, AT_##shape, INDEX_##axes)); \
    CASE(LOD_OFFSET, constant): \
        return keep(answer, tp_tex##shape##LodOffset_uint4(handle, AT_##shape, call.lod, INDEX_##axes)); \
    CASE(GRAD_OFFSET, constant): \
        return keep(answer, tp_tex##shape##GradOffset_uint4(handle, AT_##shape, GRADIENTS(axes), INDEX_##axes));

// A texel that is not resident would turn the first word over.
#define RESIDENT(fetch) \
    keep(answer, fetch); \
    if (!is_resident) answer.words[0] = ~answer.words[0]; \
    return true

#define SPARSE(constant, shape, axes) \
    CASE(SPARSE, constant): RESIDENT(tp_tex##shape##_sparse_uint4(handle, AT_##shape, &is_resident)); \
    CASE(LOD_SPARSE, constant): RESIDENT(tp_tex##shape##Lod_sparse_uint4(handle, AT_##shape, call.lod, &is_resident)); \
    CASE(GRAD_SPARSE, constant): \
        RESIDENT(tp_tex##shape##Grad_sparse_uint4(handle, AT_##shape, GRADIENTS(axes), &is_resident));

#define INDEX(constant, shape, axes) \
    CASE(INDEX, constant): return keep(answer, tp_tex##shape##fetch_uint4(handle, INDEX_##shape)); \
    CASE(INDEX_LOD, constant): return keep(answer, tp_tex##shape##fetchLod_uint4(handle, INDEX_##shape, call.level));

#define GATHER(constant, shape, axes) \
    CASE(GATHER, constant): return keep(answer, tp_tex##shape##Gather_uint4(handle, AT_##shape, call.variant));

#define GATHER_OFFSET(constant, shape, axes) \
    CASE(GATHER_OFFSET, constant): \
        return keep(answer, tp_tex##shape##GatherOffset_uint4(handle, AT_##shape, INDEX_2D, call.variant));

#define READ(number, type, shape) \
    if (call.variant == (number)) keep(answer, tp_surf##shape##read_##type(handle, INDEX_##shape, call.boundary));
#define CHANGE(number, wrapper, type, shape) \
    if (call.variant == (number)) tp_surf##shape##wrapper(value_of<type>(call), handle, INDEX_##shape, call.boundary);

#define SURFACE(constant, shape, axes) \
    CASE(SURFACE_SIZE, constant): \
        return keep(answer, make_int3(tp_surfWidth(handle), tp_surfHeight(handle), tp_surfDepth(handle))); \
    CASE(READ, constant): \
        READ(0, uchar, shape) READ(1, uchar2, shape) READ(2, float, shape) READ(3, short4, shape) \
        READ(4, ulonglong2, shape) \
        return true; \
    CASE(WRITE, constant): \
        CHANGE(0, write_char1, char1, shape) CHANGE(1, write_short, short, shape) \
        CHANGE(2, write_char4, char4, shape) CHANGE(3, write_longlong1, longlong1, shape) \
        CHANGE(4, write_float4, float4, shape) \
        return true;

#define FORMATTED(constant, shape, axes) \
    CASE(FORMATTED, constant): \
        CHANGE(0, writeFormatted_float, float, shape) CHANGE(1, writeFormatted_float2, float2, shape) \
        CHANGE(2, writeFormatted_uint4, uint4, shape) \
        return true;

// CUDA 12.0's ptxas lacks these, so that build has them only on the CPU, where a recording needs them.
#if CUDART_VERSION < 12010 && defined(__CUDA_ARCH__)
#define WIDE_EXTREMES(shape)
#else
#define WIDE_EXTREMES(shape) \
    CHANGE(9, Min_longlong, long long, shape) CHANGE(10, Min_ulonglong, unsigned long long, shape) \
    CHANGE(11, Max_longlong, long long, shape) CHANGE(12, Max_ulonglong, unsigned long long, shape)
#endif

#define REDUCE(constant, shape, axes) \
    CASE(REDUCE, constant): \
        CHANGE(0, Add_int, int, shape) CHANGE(1, Min_int, int, shape) CHANGE(2, Max_int, int, shape) \
        CHANGE(3, Add_uint, unsigned, shape) CHANGE(4, Min_uint, unsigned, shape) CHANGE(5, Max_uint, unsigned, shape) \
        CHANGE(6, And_uint, unsigned, shape) CHANGE(7, Or_uint, unsigned, shape) \
        CHANGE(8, Add_ulonglong, unsigned long long, shape) WIDE_EXTREMES(shape) \
        return true;
// clang-format on

BOTH_SIDES int3 texture_size(tp_handle handle, const Call &call) {
    if (call.variant % 2) return make_int3(tp_texWidth(handle), tp_texHeight(handle), tp_texDepth(handle));
    return make_int3(tp_texWidthLod(handle, call.level), tp_texHeightLod(handle, call.level),
                     tp_texDepthLod(handle, call.level));
}

// False if there is no such wrapper.
BOTH_SIDES bool make_call(const Batch &batch, const Call &call, Answer &answer) {
    tp_handle handle = batch.handle;
    bool is_resident = false;
    answer = Answer{};
    // clang-format off
    switch (ON(batch.operation, batch.shape == TP_SHAPE_PITCHED_2D ? TP_SHAPE_2D : batch.shape)) {
        FLAT(FETCH) CUBES(FETCH)
        FLAT(OFFSET)
        PLANE(SPARSE) VOLUME(SPARSE) PLANES(SPARSE)
        PLANE(INDEX) VOLUME(INDEX) LINES(INDEX) PLANES(INDEX)
        PLANES(GATHER) CUBES(GATHER)
        PLANE(GATHER_OFFSET) PLANES(GATHER_OFFSET)
        FLAT(SURFACE) CUBES(SURFACE)
        FLAT(FORMATTED)
        LINE(REDUCE) PLANE(REDUCE) VOLUME(REDUCE)
    CASE(GATHER, 2D): return keep(answer, tp_tex2Dgather_uint4(handle, AT_2D, call.variant));
    CASE(GATHER_SPARSE, 2D): RESIDENT(tp_tex2Dgather_sparse_uint4(handle, AT_2D, &is_resident, call.variant));
    CASE(INDEX, 1D): return keep(answer, tp_tex2Dfetch_uint4(handle, INDEX_2D));
    CASE(INDEX_LOD, 1D): return keep(answer, tp_tex2DfetchLod_uint4(handle, INDEX_2D, call.level));
    CASE(INDEX, BUFFER): return keep(answer, tp_tex1Dfetch_uint4(handle, INDEX_1D));
    CASE(SIZE, BUFFER): return keep(answer, tp_texWidth(handle));
    default: return false;
    }
    // clang-format on
}

// Stores may fall on one texel, so one thread makes them all, in order.
static __global__ void make_calls(Batch batch) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < batch.count;
         i += size_t(gridDim.x) * blockDim.x)
        make_call(batch, batch.calls[i], batch.answers[i]);
}

void call_on_gpu(const Batch *batch, tp_stream stream) {
    bool in_order = batch->operation >= OPERATION_WRITE;
    make_calls<<<in_order ? 1 : 64, in_order ? 1 : 128, 0, stream>>>(*batch);
}

bool call_on_cpu(const Batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        if (!make_call(*batch, batch->calls[i], batch->answers[i])) return false;
    return true;
}
