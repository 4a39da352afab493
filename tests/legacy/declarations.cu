/* The ways in which old code declares references, names them and passes them about. */
#include "harness.h"

/* CUDA 13 no longer has these. */
#include <cuda_surface_types.h>
#include <cuda_texture_types.h>
#include <surface_functions.h>
#include <texture_fetch_functions.h>

/* Two declarations as OpenGL's headers have them. */
extern "C" {
typedef unsigned int GLuint;
void glBindTexture(unsigned int target, GLuint texture);
void glActiveTexture(unsigned int texture);
}

#define FETCHES(name, reference)                                                                             \
    __global__ void name(float *out) {                                                                       \
        out[threadIdx.x] = tex1Dfetch(reference, threadIdx.x);                                               \
    }

#define DECLARED(name, reference)                                                                            \
    FETCHES(read_##name, reference)                                                                          \
    CASE(name) {                                                                                             \
        float *buffer = new_buffer();                                                                        \
        OK(cudaBindTexture(0, reference, buffer));                                                           \
        CHECK(same(run(read_##name), twin(buffer)));                                                         \
    }

texture<float, 1, cudaReadModeElementType> plain;
DECLARED(declared_plain, plain)

static texture<float, cudaTextureType1D> hidden;
DECLARED(declared_static_with_two_arguments, hidden)

typedef texture<float> Samples;
Samples aliased;
DECLARED(declared_by_typedef_with_one_argument, aliased)

#define DECLARE_TEXTURE(type, name) texture<type, 1> name##_texture
DECLARE_TEXTURE(float, macro);
DECLARED(declared_by_macro, macro_texture)

namespace outer {
texture<float> plain;
namespace inner {
static texture<float> plain;
}
} // namespace outer
DECLARED(declared_in_a_namespace, outer::plain)
DECLARED(declared_static_in_a_nested_namespace, outer::inner::plain)

namespace {
texture<float> unnamed;
}
DECLARED(declared_in_an_unnamed_namespace, unnamed)

template <class T> struct Holder {
    static texture<T, 1> samples;
};
template <class T> texture<T, 1> Holder<T>::samples;
DECLARED(declared_as_a_static_member_of_a_template, Holder<float>::samples)

__global__ void read_second_holder(float *out) {
    out[threadIdx.x] = tex1Dfetch(Holder<float1>::samples, threadIdx.x).x;
}

CASE(namesakes_are_bound_apart) {
    float *buffers[5];
    for (float *&buffer : buffers) buffer = new_buffer();
    OK(cudaBindTexture(0, plain, buffers[0]));
    OK(cudaBindTexture(0, outer::plain, buffers[1]));
    OK(cudaBindTexture(0, outer::inner::plain, buffers[2]));
    OK(cudaBindTexture(0, Holder<float>::samples, buffers[3]));
    OK(cudaBindTexture(0, Holder<float1>::samples, buffers[4]));
    CHECK(same(run(read_declared_plain), twin(buffers[0])));
    CHECK(same(run(read_declared_in_a_namespace), twin(buffers[1])));
    CHECK(same(run(read_declared_static_in_a_nested_namespace), twin(buffers[2])));
    CHECK(same(run(read_declared_as_a_static_member_of_a_template), twin(buffers[3])));
    CHECK(same(run(read_second_holder), twin(buffers[4])));
}

texture<float, 2> constructed(1, cudaFilterModeLinear, cudaAddressModeMirror);
texture<float, 2> described(0, cudaFilterModeLinear, cudaAddressModeBorder, cudaCreateChannelDescHalf());

__global__ void read_constructed(float *out) {
    out[threadIdx.x] = tex2D(constructed, sample_x(), sample_y());
}
__global__ void read_described(float *out) {
    out[threadIdx.x] = tex2D<float>(described, sample_x(), sample_y());
}

CASE(declared_with_constructor_arguments) {
    cudaArray_t floats = new_plane();
    cudaArray_t halves = new_array(cudaCreateChannelDescHalf(), make_cudaExtent(SIDE, SIDE, 0), 0);
    OK(cudaBindTextureToArray(constructed, floats));
    OK(cudaBindTextureToArray(described, halves, described.channelDesc));
    CHECK(same(run(read_constructed), twin(floats, sampler(1, cudaFilterModeLinear, cudaAddressModeMirror))));
    CHECK(same(run(read_described), twin(halves, sampler(0, cudaFilterModeLinear, cudaAddressModeBorder))));
}

texture<short2, 2> never_fetched;

CASE(channel_description_is_read_without_being_set) {
    const cudaChannelFormatDesc &format = never_fetched.channelDesc;
    CHECK(format.x == 16 && format.y == 16 && format.z == 0 && format.f == cudaChannelFormatKindSigned);
    cudaArray_t plane = new_array(constructed.channelDesc, make_cudaExtent(SIDE, SIDE, 0), 0);
    OK(cudaBindTextureToArray(constructed, plane));
    CHECK(same(run(read_constructed), twin(plane, sampler(1, cudaFilterModeLinear, cudaAddressModeMirror))));
}

texture<int> integers;

__device__ __noinline__ float element(texture<float> samples, int index) {
    return tex1Dfetch(samples, index);
}
__device__ float element(texture<int> samples, int index) {
    return __int_as_float(tex1Dfetch(samples, index));
}
template <class T, cudaTextureReadMode mode> __device__ float any_element(const texture<T, 1, mode> samples) {
    return element(samples, threadIdx.x);
}
__global__ void read_by_value(float *out) {
    out[threadIdx.x] = any_element(hidden);
}
__global__ void read_overload(float *out) {
    out[threadIdx.x] = any_element(integers);
}

CASE(passed_by_value_and_overloaded_on) {
    float *first = new_buffer(), *second = new_buffer();
    OK(cudaBindTexture(0, hidden, first));
    OK(cudaBindTexture(0, integers, second));
    CHECK(same(run(read_by_value), twin(first)));
    CHECK(same(run(read_overload), twin(second)));
}

struct Material {
    cudaTextureObject_t texture;
    GLuint surface;
};

__global__ void read_both(float *out, Material material) {
    cudaTextureObject_t texture = material.texture;
    out[threadIdx.x] =
        threadIdx.x % 2 ? tex1Dfetch<float>(texture, threadIdx.x) : tex1Dfetch(plain, threadIdx.x);
}

CASE(variable_named_texture_and_objects_in_the_same_kernel) {
    float *texture = new_buffer(), *surface = static_cast<float *>(new_results());
    Material material = {new_object(resource(texture, plain.channelDesc, SAMPLES * sizeof(float)), sampler()),
                         0};
    OK(cudaBindTexture(0, plain, texture));
    read_both<<<1, SAMPLES>>>(surface, material);
    CHECK(same(surface, twin(texture)));
}

__attribute__((used)) texture<float> named_in_ptx;

__global__ void read_by_name(float *out) {
    asm("{ .reg .f32 y, z, w; tex.1d.v4.f32.s32 {%0, y, z, w}, [named_in_ptx, {%1}]; }"
        : "=f"(out[threadIdx.x])
        : "r"(threadIdx.x));
}

CASE(inline_ptx_names_the_reference) {
    float *buffer = new_buffer();
    OK(cudaBindTexture(0, named_in_ptx, buffer));
    CHECK(same(run(read_by_name), twin(buffer)));
}

#ifdef TP_LEGACY
__global__ void read_by_operand(float *out) {
    asm("{ .reg .f32 y, z, w; tex.1d.v4.f32.s32 {%0, y, z, w}, [%1, {%2}]; }"
        : "=f"(out[threadIdx.x])
        : "l"(tp_reference_handle(outer::inner::plain)), "r"(threadIdx.x));
}

CASE(inline_ptx_takes_the_reference_as_an_operand) {
    float *buffer = new_buffer();
    OK(cudaBindTexture(0, outer::inner::plain, buffer));
    CHECK(same(run(read_by_operand), twin(buffer)));
}

texture<int4> quads;

__global__ void read_as_other_types(float4 *wider, double *doubles, float *narrower) {
    wider[threadIdx.x] = tp_fetch_as<float4>(integers, threadIdx.x);
    doubles[threadIdx.x] = tp_fetch_as<double>(plain, threadIdx.x);
    narrower[threadIdx.x] = tp_fetch_as<float>(quads, threadIdx.x);
}

CASE(read_as_another_type) {
    float *buffer = new_buffer();
    void *wider = new_results(), *doubles = new_results(), *narrower = new_results();
    OK(cudaBindTexture(0, integers, buffer));
    OK(cudaBindTexture(0, plain, buffer));
    OK(cudaBindTexture(0, quads, buffer));
    read_as_other_types<<<1, SAMPLES>>>(static_cast<float4 *>(wider), static_cast<double *>(doubles),
                                        static_cast<float *>(narrower));
    CHECK(same(wider, buffer, SAMPLES * sizeof(float4)));
    CHECK(same(doubles, buffer, SAMPLES * sizeof(double)));
    CHECK(same(narrower, twin(buffer)));
}
#endif
