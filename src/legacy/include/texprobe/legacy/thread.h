/* The cudaThread calls that CUDA 13 removed. Each had long been another name for a cudaDevice call. */
#ifndef TEXPROBE_LEGACY_THREAD_H
#define TEXPROBE_LEGACY_THREAD_H

#include "references.h"

/* Some builds already rename these two with -D. */
#ifndef cudaThreadSynchronize
TP_LEGACY_CALL cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}
#endif

#ifndef cudaThreadExit
TP_LEGACY_CALL cudaThreadExit(void) {
    return cudaDeviceReset();
}
#endif

TP_LEGACY_CALL cudaThreadSetLimit(enum cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}

TP_LEGACY_CALL cudaThreadGetLimit(size_t *value, enum cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}

TP_LEGACY_CALL cudaThreadSetCacheConfig(enum cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}

TP_LEGACY_CALL cudaThreadGetCacheConfig(enum cudaFuncCache *config) {
    return cudaDeviceGetCacheConfig(config);
}

#endif
