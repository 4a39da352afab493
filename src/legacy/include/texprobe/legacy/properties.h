/* Gives cudaDeviceProp the fields that CUDA 13 took from it. This must be read before any of CUDA's headers.
 *
 * The struct has to keep its name, its size and the place of every field, because files with and without
 * this header pass it to each other. So the lost fields take the first eight of the reserved ints at its end,
 * and cudaGetDeviceProperties becomes a function of our library that fills them. A macro for each field would
 * be simpler, but programs have variables of their own named clockRate.
 *
 * We get into the toolkit's definition through two macros that each fire once. `reserved` is the name of
 * many fields, so its macro is put away with push_macro, and is fetched by a macro named after the field
 * before it. Older toolkits lack that field, and there nothing happens. */
#if (defined(TEXPROBE_LEGACY) || defined(TP_LEGACY_LAST_PASS)) && !defined(TEXPROBE_LEGACY_PROPERTIES_H) &&  \
    !defined(__DRIVER_TYPES_H__)
#define TEXPROBE_LEGACY_PROPERTIES_H

#pragma push_macro("hostNumaMultinodeIpcSupported")
#define hostNumaMultinodeIpcSupported                                                                        \
    hostNumaMultinodeIpcSupported _Pragma("pop_macro(\"hostNumaMultinodeIpcSupported\")")                    \
        _Pragma("pop_macro(\"reserved\")") _Pragma("pop_macro(\"cudaGetDeviceProperties\")")

/* The toolkit's own [56] follows, and ends a field of no size. */
#pragma push_macro("reserved")
#define reserved                                                                                             \
    clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled, maxTexture1DLinear,    \
        singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch, reserved[48];                        \
    __extension__ int tp_legacy_end[0] _Pragma("pop_macro(\"reserved\")")
#pragma push_macro("reserved")
#undef reserved

#if defined(TEXPROBE_LEGACY) && !defined(cudaGetDeviceProperties)
#define cudaGetDeviceProperties tp_legacy_device_properties
#pragma push_macro("cudaGetDeviceProperties")
#undef cudaGetDeviceProperties
#endif

#endif
