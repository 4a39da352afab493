/* Named cases, test data, and the twins: the same reads through texture objects. A program runs the cases
 * that its arguments name, or all of them. What a case allocates lasts until the program ends. */
#ifndef TEXPROBE_TESTS_LEGACY_HARNESS_H
#define TEXPROBE_TESTS_LEGACY_HARNESS_H

#include <cuda_runtime.h>

struct Case {
    Case(const char *name, void (*run)()) noexcept;
    const char *name;
    void (*run)();
    Case *next;
};

#define CASE(name)                                                                                           \
    static void name();                                                                                      \
    static Case case_##name(#name, name);                                                                    \
    static void name()

void check(bool holds, const char *what, const char *file, int line);
#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)

/* A kernel under test runs as one block of SAMPLES threads, and each writes one float. */
enum { SAMPLES = 256, BUFFER_FLOATS = 4096, SIDE = 16 };
typedef void Reader(float *out);

/* Thread i reads element i of linear memory, or this point, which may be outside a texture. */
static __device__ __forceinline__ float sample_x() {
    return static_cast<float>(threadIdx.x % 16) * 1.3f - 1.9f;
}
static __device__ __forceinline__ float sample_y() {
    return static_cast<float>(threadIdx.x >> 4) * 1.2f - 0.7f;
}

/* Each holds new random floats between 1 and 2, whose bits serve for every other type. */
float *new_buffer();
cudaArray_t new_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags);
cudaMipmappedArray_t new_mipmap(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags);
cudaArray_t new_plane(); /* SIDE x SIDE floats */

/* Room for SAMPLES results of up to 16 bytes. */
void *new_results();
float *run(Reader *reader);

cudaTextureDesc sampler(int normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                        cudaTextureAddressMode address = cudaAddressModeClamp);
cudaResourceDesc resource(const void *pointer, cudaChannelFormatDesc format, size_t bytes);
cudaResourceDesc resource(cudaArray_t array);
cudaResourceDesc resource(cudaMipmappedArray_t mipmap);
cudaTextureObject_t new_object(const cudaResourceDesc &memory, const cudaTextureDesc &settings);

/* What the twins read from floats. */
float *twin(const float *buffer, size_t floats = BUFFER_FLOATS);
float *twin(cudaArray_t plane, const cudaTextureDesc &settings = sampler());
float *twin(const cudaResourceDesc &memory, const cudaTextureDesc &settings);

/* Waits for the device. Results that are all alike count as different: two failures would agree. */
bool same(const void *results, const void *expected, size_t bytes = SAMPLES * sizeof(float));

#endif
