/* The removed names beside references, each against a formula or against what today's API says. */
#include "harness.h"

#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

extern "C" int copy_by_name_from_c(const char *name, float value);
extern "C" int clock_rate_from_c(void);

template <class T> static T read(const T *on_device) {
    T value = T();
    OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static int attribute(cudaDeviceAttr which) {
    int value = -1;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

CASE(device_properties_have_their_lost_fields) {
    cudaDeviceProp device;
    memset(&device, 0x55, sizeof device);
    OK(cudaGetDeviceProperties(&device, 0));
    const int clockRate = device.clockRate;
    CHECK(clockRate > 100000 && clockRate == attribute(cudaDevAttrClockRate) &&
          clockRate == clock_rate_from_c());
    CHECK(device.memoryClockRate == attribute(cudaDevAttrMemoryClockRate));
    CHECK(device.computeMode == attribute(cudaDevAttrComputeMode));
    CHECK(device.deviceOverlap == attribute(cudaDevAttrGpuOverlap));
    CHECK(device.kernelExecTimeoutEnabled == attribute(cudaDevAttrKernelExecTimeout));
    CHECK(device.maxTexture1DLinear == attribute(cudaDevAttrMaxTexture1DLinearWidth));
    CHECK(device.singleToDoublePrecisionPerfRatio == attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio));
    CHECK(device.cooperativeMultiDeviceLaunch == 0 || CUDART_VERSION < 13000);
    CHECK(device.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
    CHECK(cudaGetDeviceProperties(&device, 99) == cudaErrorInvalidDevice &&
          cudaGetLastError() != cudaSuccess);
}

/* Each expression counts as a bit of `wrong` if it is false. `one` keeps the compiler from knowing them. */
__global__ void do_math(unsigned *wrong, int one) {
    const float half = 0.5f * one;
    const int odd = 16777217 * one; /* halfway between two floats */
    const bool holds[] = {
        saturate(3 * half) == 1 && saturate(-half) == 0 && saturate(half) == 0.5f && saturate(0.25) == 0.25f,
        mul24(0x1000003 * one, -5) == -15 && umul24(0x1000003 * one, 0xffffff) == 0x2fffffd,
        mulhi(-one, 2) == -1 && mulhi(0xffffffffU * one, 2U) == 1,
        mulhi(-one, 2U) == 1 && mulhi(2U, -one) == 1 && mulhi(static_cast<short>(-one), 2) == -1,
        mul64hi(-1LL * one, 2LL) == -1 && mul64hi(-1LL * one, 2ULL) == 1 && mul64hi(~0ULL * one, 4ULL) == 3,
        float_as_int(-half) == static_cast<int>(0xbf000000) && float_as_uint(half) == 0x3f000000,
        int_as_float(0x3f000000 * one) == 0.5f && uint_as_float(0xbf000000 * one) == -0.5f,
        float2int(-3 * half) == -1 && float2int(3 * half) == 1 && float2uint(3 * half) == 1,
        float2int(3 * half, cudaRoundNearest) == 2 && float2int(5 * half, cudaRoundNearest) == 2,
        float2int(half, cudaRoundPosInf) == 1 && float2int(-half, cudaRoundMinInf) == -1,
        float2int(-3 * half, cudaRoundZero) == -1 && float2uint(half, cudaRoundPosInf) == 1,
        int2float(odd + 2) == 16777220.0f && int2float(odd + 2, cudaRoundZero) == 16777218.0f,
        uint2float(odd + 2) == 16777220.0f && uint2float(odd, cudaRoundPosInf) == 16777218.0f,
        int2float(-odd, cudaRoundMinInf) == -16777218.0f,
    };
    *wrong = 0;
    for (unsigned index = 0; index < sizeof holds; index++)
        *wrong |= static_cast<unsigned>(!holds[index]) << index;
}

CASE(old_math_names_round_as_they_did) {
    unsigned *wrong = static_cast<unsigned *>(new_results());
    do_math<<<1, 1>>>(wrong, 1);
    CHECK(read(wrong) == 0);
}

__global__ void use_the_warp(int *right) {
    const int lane = threadIdx.x;
    bool holds = __shfl(lane * 2, 5) == 10 && __shfl(lane, 1, 8) == (lane & 24) + 1;
    holds &= __shfl_up(lane * 0.5f, 1) == (lane ? lane - 1 : 0) * 0.5f;
    holds &= __shfl_down(lane + 1e10, 2) == (lane < 30 ? lane + 2 : lane) + 1e10;
    holds &= __shfl_xor(static_cast<long long>(lane) << 40, 3) == static_cast<long long>(lane ^ 3) << 40;
    holds &= __ballot(lane & 2) == 0xcccccccc;
    holds &= __any(lane == 7) == 1;
    holds &= __all(lane != 7) == 0;
    holds &= ballot(lane < 4) == 15;
    holds &= any(lane == 7);
    holds &= !all(lane != 7);
    if (lane < 8) holds &= __ballot(1) == 0xff; /* a full mask would wait here for the other lanes */
    __syncthreads();
    atomicAdd(right, holds);
}

CASE(warp_calls_work_on_the_threads_that_reach_them) {
    int *right = static_cast<int *>(new_results());
    OK(cudaMemset(right, 0, sizeof *right));
    use_the_warp<<<1, 32>>>(right);
    CHECK(read(right) == 32);
}

__constant__ float gain;
static __device__ float offsets[2];
__constant__ char letters[8];
__device__ const char *text;

__global__ void read_symbols(float *out) {
    *out = gain + offsets[1] + letters[0] + (text != NULL);
}

CASE(a_string_names_a_variable) {
    const float values[] = {1000, 200};
    const char *name = "offsets";
    char written_name[] = "gain";
    float *out = static_cast<float *>(new_results()), back = 0;
    OK(cudaMemcpyToSymbol("gain", values, sizeof(float)));
    OK(cudaMemcpyToSymbolAsync(name, values + 1, sizeof(float), sizeof(float)));
    /* These two are variables of the types that a name has. */
    OK(cudaMemcpyToSymbol(letters, "\36", 1));
    OK(cudaMemcpyToSymbol(text, &name, sizeof(const char *)));
    read_symbols<<<1, 1>>>(out);
    CHECK(read(out) == 1231);

    CHECK(copy_by_name_from_c("gain", 5) == cudaSuccess);
    OK(cudaMemcpyFromSymbol(&back, written_name, sizeof back));
    CHECK(back == 5);
    size_t size = 0;
    void *by_name = NULL, *by_variable = &size;
    OK(cudaGetSymbolSize(&size, "offsets"));
    OK(cudaGetSymbolAddress(&by_name, name));
    OK(cudaGetSymbolAddress(&by_variable, offsets));
    CHECK(size == sizeof offsets && by_name == by_variable);
    OK(cudaGetLastError());

    CHECK(cudaMemcpyToSymbol("gian", values, sizeof(float)) == cudaErrorInvalidSymbol);
    CHECK(cudaGetLastError() == cudaErrorInvalidSymbol &&
          strstr(tp_last_error(), "gian: no device variable"));
}

CASE(a_number_names_a_device_for_managed_memory) {
    if (!attribute(cudaDevAttrConcurrentManagedAccess)) return;
    const size_t bytes = 4096;
    void *memory = NULL;
    OK(cudaMallocManaged(&memory, bytes));
    for (int device = cudaCpuDeviceId; device <= 0; device++) {
        int prefetched = 9, preferred = 9;
        OK(cudaMemPrefetchAsync(memory, bytes, device));
        OK(cudaMemAdvise(memory, bytes, cudaMemAdviseSetPreferredLocation, device));
        OK(cudaThreadSynchronize());
        OK(cudaMemRangeGetAttribute(&prefetched, 4, cudaMemRangeAttributeLastPrefetchLocation, memory,
                                    bytes));
        OK(cudaMemRangeGetAttribute(&preferred, 4, cudaMemRangeAttributePreferredLocation, memory, bytes));
        CHECK(prefetched == device && preferred == device);
    }
    OK(cudaMemAdvise(memory, bytes, cudaMemAdviseSetReadMostly, 99));
    OK(cudaFree(memory));
}

texture<int> pieces;

__global__ void read_piece(int *out, int index) {
    *out = tex1Dfetch(pieces, index);
}

#define DRIVER(name, ...)                                                                                    \
    CHECK(reinterpret_cast<decltype(&name)>(dlsym(driver, #name))(__VA_ARGS__) == CUDA_SUCCESS)

CASE(a_bind_reaches_across_memory_that_is_mapped_in_pieces) {
    int *out = static_cast<int *>(new_results());
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t piece = 0;
    CUdeviceptr start = 0;
    DRIVER(cuMemGetAllocationGranularity, &piece, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    DRIVER(cuMemAddressReserve, &start, 4 * piece, 0, 0, 0);
    for (size_t index = 0; index < 3; index++) {
        CUmemGenericAllocationHandle handle = 0;
        DRIVER(cuMemCreate, &handle, piece, &kind, 0);
        DRIVER(cuMemMap, start + index * piece, piece, 0, handle, 0);
    }
    DRIVER(cuMemSetAccess, start, 3 * piece, &access, 1);
    void *memory = reinterpret_cast<void *>(start); // NOLINT(performance-no-int-to-ptr)
    OK(cudaMemset(memory, 1, 3 * piece));

    const int last = 3 * piece / sizeof(int) - 1;
    for (size_t bytes = 3 * piece; bytes <= 4 * piece; bytes += piece) { /* the fourth is not mapped */
        OK(cudaBindTexture(NULL, pieces, memory, bytes));
        read_piece<<<1, 1>>>(out, last);
        read_piece<<<1, 1>>>(out + 1, last + 1);
        CHECK(read(out) == 0x01010101 && read(out + 1) == 0);
    }
}
