#include "harness.h"

#include <atomic>
#include <stdio.h>
#include <string.h>
#include <vector>

static Case *first_case, **last_case = &first_case;
static std::atomic<int> failures;

Case::Case(const char *name, void (*run)()) noexcept : name(name), run(run), next(nullptr) {
    *last_case = this;
    last_case = &next;
}

void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    failures++;
    printf("%s:%d: not true: %s\n", file, line, what);
#ifdef TP_LEGACY
    printf("    latest message: %s\n", tp_last_error());
#endif
}

static std::vector<float> noise(size_t bytes) {
    static std::atomic<unsigned> seed;
    unsigned state = ++seed * 2654435761U;
    std::vector<float> values((bytes + 3) / 4);
    for (float &value : values) {
        state = state * 1664525U + 1013904223U;
        value = 1 + static_cast<float>(state >> 9) / (1 << 23);
    }
    return values;
}

float *new_buffer() {
    const size_t bytes = BUFFER_FLOATS * sizeof(float);
    float *buffer = nullptr;
    OK(cudaMalloc(&buffer, bytes));
    OK(cudaMemcpy(buffer, noise(bytes).data(), bytes, cudaMemcpyHostToDevice));
    OK(cudaStreamSynchronize(nullptr));
    return buffer;
}

static void fill(cudaArray_t array) {
    cudaChannelFormatDesc format = {};
    cudaMemcpy3DParms copy = {};
    OK(cudaArrayGetInfo(&format, &copy.extent, nullptr, array));
    if (!copy.extent.height) copy.extent.height = 1;
    if (!copy.extent.depth) copy.extent.depth = 1;
    size_t row = copy.extent.width * static_cast<size_t>(format.x + format.y + format.z + format.w) / 8;
    std::vector<float> values = noise(row * copy.extent.height * copy.extent.depth);
    copy.srcPtr = make_cudaPitchedPtr(values.data(), row, copy.extent.width, copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    OK(cudaStreamSynchronize(nullptr));
}

cudaArray_t new_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags) {
    cudaArray_t array = nullptr;
    OK(cudaMalloc3DArray(&array, &format, extent, flags));
    fill(array);
    return array;
}

cudaMipmappedArray_t new_mipmap(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags) {
    const unsigned levels = 4;
    cudaMipmappedArray_t mipmap = nullptr;
    OK(cudaMallocMipmappedArray(&mipmap, &format, extent, levels, flags));
    for (unsigned index = 0; index < levels; index++) {
        cudaArray_t level = nullptr;
        OK(cudaGetMipmappedArrayLevel(&level, mipmap, index));
        fill(level);
    }
    return mipmap;
}

cudaArray_t new_plane() {
    return new_array(cudaCreateChannelDesc<float>(), make_cudaExtent(SIDE, SIDE, 0), 0);
}

void *new_results() {
    void *results = nullptr;
    OK(cudaMalloc(&results, SAMPLES * sizeof(float4)));
    OK(cudaMemset(results, 0xff, SAMPLES * sizeof(float4)));
    OK(cudaStreamSynchronize(nullptr));
    return results;
}

float *run(Reader *reader) {
    float *out = static_cast<float *>(new_results());
    reader<<<1, SAMPLES>>>(out);
    OK(cudaGetLastError());
    return out;
}

cudaTextureDesc sampler(int normalized, cudaTextureFilterMode filter, cudaTextureAddressMode address) {
    cudaTextureDesc settings = {};
    settings.normalizedCoords = normalized;
    settings.filterMode = filter;
    for (cudaTextureAddressMode &mode : settings.addressMode) mode = address;
    return settings;
}

cudaResourceDesc resource(const void *pointer, cudaChannelFormatDesc format, size_t bytes) {
    cudaResourceDesc memory = {};
    memory.resType = cudaResourceTypeLinear;
    memory.res.linear.devPtr = const_cast<void *>(pointer);
    memory.res.linear.desc = format;
    memory.res.linear.sizeInBytes = bytes;
    return memory;
}

cudaResourceDesc resource(cudaArray_t array) {
    cudaResourceDesc memory = {};
    memory.resType = cudaResourceTypeArray;
    memory.res.array.array = array;
    return memory;
}

cudaResourceDesc resource(cudaMipmappedArray_t mipmap) {
    cudaResourceDesc memory = {};
    memory.resType = cudaResourceTypeMipmappedArray;
    memory.res.mipmap.mipmap = mipmap;
    return memory;
}

cudaTextureObject_t new_object(const cudaResourceDesc &memory, const cudaTextureDesc &settings) {
    cudaTextureObject_t object = 0;
    OK(cudaCreateTextureObject(&object, &memory, &settings, nullptr));
    return object;
}

static __global__ void read_object(float *out, cudaTextureObject_t object, bool linear) {
    out[threadIdx.x] = linear ? tex1Dfetch<float>(object, static_cast<int>(threadIdx.x))
                              : tex2D<float>(object, sample_x(), sample_y());
}

float *twin(const cudaResourceDesc &memory, const cudaTextureDesc &settings) {
    float *out = static_cast<float *>(new_results());
    read_object<<<1, SAMPLES>>>(out, new_object(memory, settings), memory.resType == cudaResourceTypeLinear);
    OK(cudaGetLastError());
    return out;
}

float *twin(const float *buffer, size_t floats) {
    return twin(resource(buffer, cudaCreateChannelDesc<float>(), floats * sizeof(float)), sampler());
}

float *twin(cudaArray_t plane, const cudaTextureDesc &settings) {
    return twin(resource(plane), settings);
}

bool same(const void *results, const void *expected, size_t bytes) {
    std::vector<char> actual(bytes), wanted(bytes);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(actual.data(), results, bytes, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(wanted.data(), expected, bytes, cudaMemcpyDeviceToHost));
    bool varied = memcmp(wanted.data(), wanted.data() + 16, bytes - 16) != 0;
    return varied && actual == wanted;
}

static bool is_named(const Case *test, int argc, char **argv) {
    for (int index = 1; index < argc; index++)
        if (strcmp(argv[index], test->name) == 0) return true;
    return argc == 1;
}

int main(int argc, char **argv) {
    int devices = 0, ran = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        puts("skipped: no GPU");
        return 77;
    }
    for (const Case *test = first_case; test; test = test->next) {
        if (!is_named(test, argc, argv)) continue;
        int before = failures;
        test->run();
        OK(cudaDeviceSynchronize());
        OK(cudaGetLastError());
        printf("%s %s\n", failures == before ? "ok    " : "FAILED", test->name);
        fflush(stdout);
        ran++;
    }
    CHECK(ran > 0 && ran >= argc - 1);
    return failures != 0;
}
