#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <texprobe/runtime.h>

static _Thread_local char cause[512];

void tp_failure_explain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
}

/* Much old code ignores what a bind returns and asks cudaGetLastError later. Only the runtime can set that,
 * so we make a call that it refuses with the same code. Where no such call exists, it gets
 * cudaErrorInvalidValue. */
static void set_runtime_error(cudaError_t error) {
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeLinear};
    struct cudaTextureDesc sampler = {0};
    resource.res.linear.desc = (struct cudaChannelFormatDesc){.x = 32, .f = cudaChannelFormatKindSigned};
    switch (error) {
    case cudaErrorInvalidChannelDescriptor: resource.res.linear.desc.x = 1; break;
    case cudaErrorInvalidFilterSetting: sampler.filterMode = cudaFilterModeLinear; break;
    case cudaErrorInvalidNormSetting: sampler.readMode = cudaReadModeNormalizedFloat; break;
    case cudaErrorInvalidResourceHandle: (void)cudaGetChannelDesc(&resource.res.linear.desc, NULL); return;
    default: (void)cudaGetDeviceCount(NULL); return;
    }
    cudaTextureObject_t never = 0;
    (void)cudaCreateTextureObject(&never, &resource, &sampler, NULL);
}

cudaError_t tp_failure_describe(const char *call, const char *name, cudaError_t error) {
    if (error == cudaSuccess) return error;
    char message[1024];
    snprintf(message, sizeof message, "%s%s%.300s: %s", call, name ? " on " : "", name ? name : "", cause);
    tp_set_last_error(message);
    return error;
}

cudaError_t tp_failure_report(const char *call, const char *name, cudaError_t error) {
    if (error != cudaSuccess && cudaPeekAtLastError() != error) set_runtime_error(error);
    return tp_failure_describe(call, name, error);
}
