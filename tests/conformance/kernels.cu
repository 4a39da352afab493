// Compiles the generated cases.
#include "cases.h"

#include <texprobe/device.hpp>

template <class T> static __device__ __forceinline__ T &argument(Call &call, int index) {
    return *reinterpret_cast<T *>(call.arguments[index].bytes);
}

template <class T> static __device__ __forceinline__ void keep(Call &call, T result) {
    *reinterpret_cast<T *>(call.result.bytes) = result;
    call.result_bytes = sizeof result;
}

#define KEEP(element, route, selection, ...)                                                                 \
    case VARIANT(element, route, selection): keep(call, __VA_ARGS__); break;

#define RUN(element, route, selection, ...)                                                                  \
    case VARIANT(element, route, selection):                                                                 \
        __VA_ARGS__;                                                                                         \
        call.result_bytes = 0;                                                                               \
        break;

#define ELEMENT_NAME(number, T, suffix) #suffix,

#include "conformance.cuh"
