// The macros that the generated cases are written in. MAKES_ROUTE_BUILTIN is for the including file to
// define.
#ifndef TEXPROBE_CONFORMANCE_KERNELS_CUH
#define TEXPROBE_CONFORMANCE_KERNELS_CUH

#include "cases.h"

#include <texprobe/device.hpp>

template <class T> TP_INLINE T &argument(Call &call, int index) {
    return *reinterpret_cast<T *>(call.arguments[index].bytes);
}

template <class T> TP_INLINE void keep(Call &call, T result) {
    *reinterpret_cast<T *>(call.result.bytes) = result;
    call.result_bytes = sizeof result;
}

#define MAKES_ROUTE_CONSTANT(...) __VA_ARGS__
#define MAKES_ROUTE_VARIABLE(...) __VA_ARGS__
#define MAKES_ROUTE_TEMPLATE(...) __VA_ARGS__

#define KEEP(element, route, selection, ...)                                                                 \
    MAKES_##route(case VARIANT(element, route, selection) : keep(call, __VA_ARGS__); break;)

#define RUN(element, route, selection, ...)                                                                  \
    MAKES_##route(case VARIANT(element, route, selection) : __VA_ARGS__; call.result_bytes = 0; break;)

#define ELEMENT_NAME(number, T, suffix) #suffix,

#endif
