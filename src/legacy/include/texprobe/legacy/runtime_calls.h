/* The runtime calls that CUDA 13 removed, or gave other parameters, each as the call that replaced it. */
#ifndef TEXPROBE_LEGACY_RUNTIME_CALLS_H
#define TEXPROBE_LEGACY_RUNTIME_CALLS_H

#include "references.h"

/* A program may have written such a call for itself, and a plain function wins over a template. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define TP_LEGACY_FALLBACK template <class = void> static __inline__ cudaError_t
#else
#define TP_LEGACY_FALLBACK TP_LEGACY_CALL
#endif

/* Some builds already rename these two with -D. */
#ifndef cudaThreadSynchronize
TP_LEGACY_FALLBACK cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}
#endif

#ifndef cudaThreadExit
TP_LEGACY_FALLBACK cudaThreadExit(void) {
    return cudaDeviceReset();
}
#endif

TP_LEGACY_FALLBACK cudaThreadSetLimit(enum cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}

TP_LEGACY_FALLBACK cudaThreadGetLimit(size_t *value, enum cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}

TP_LEGACY_FALLBACK cudaThreadSetCacheConfig(enum cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}

TP_LEGACY_FALLBACK cudaThreadGetCacheConfig(enum cudaFuncCache *config) {
    return cudaDeviceGetCacheConfig(config);
}

/* These two changed the number only for a GPU without doubles. */
#ifndef cudaSetDoubleForDevice
TP_LEGACY_FALLBACK cudaSetDoubleForDevice(__attribute__((unused)) double *number) {
    return cudaSuccess;
}
#endif

#ifndef cudaSetDoubleForHost
TP_LEGACY_FALLBACK cudaSetDoubleForHost(__attribute__((unused)) double *number) {
    return cudaSuccess;
}
#endif

#ifdef __cplusplus
__attribute__((unused)) static inline cudaMemLocation tp_legacy_location(int device) {
    cudaMemLocation location = cudaMemLocation();
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

TP_LEGACY_FALLBACK cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                        cudaStream_t stream = cudaStream_t()) {
    return cudaMemPrefetchAsync(pointer, bytes, tp_legacy_location(device), 0, stream);
}

/* Advice about reading is for no device, and CUDA 11 let any number pass with it. */
TP_LEGACY_FALLBACK cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
    const bool has_device = advice == cudaMemAdviseSetPreferredLocation ||
                            advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy;
    return cudaMemAdvise(pointer, bytes, advice, tp_legacy_location(has_device ? device : cudaCpuDeviceId));
}
#endif

#undef TP_LEGACY_FALLBACK

#endif
