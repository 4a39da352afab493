// The probe that texprobe instantiates for every call it has discovered, such as
//
//     TP_PROBE_VALUE(17, float4, (tp_handle *a0, float *a1, float *a2), tex2D<float4>(*a0, *a1, *a2))
//
// Arguments and the result pass through pointers, so that no calling convention packs or splits them and the
// scan can give every field its own name.
#pragma once

typedef unsigned long long tp_handle;
typedef bool tp_bool;

// Declares a call that only NVIDIA's headers have, for any arguments and any result.
struct texprobe_lacking {
    template <class T> __attribute__((device)) operator T() const;
};
#define TP_LACKING(name) template <class... T> __attribute__((device)) texprobe_lacking name(T...);

#define TP_PROBE_LIST(...) , ##__VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations
#define TP_PROBE_VALUE(number, Result, parameters, ...)                                                      \
    extern "C" __attribute__((device)) void texprobe_##number(Result *result TP_PROBE_LIST parameters) {     \
        *result = __VA_ARGS__;                                                                               \
    }

#define TP_PROBE_VOID(number, Result, parameters, ...)                                                       \
    extern "C" __attribute__((device)) void texprobe_##number(void *TP_PROBE_LIST parameters) {              \
        __VA_ARGS__;                                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
