#include "failure.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texprobe/runtime.h>

enum { MESSAGE_BYTES = 1024 };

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

/* A bind in a loop fails in every round, so each message is shown once, and only the first few are. */
static bool is_new(const char *message) {
    enum { MOST = 16 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char shown[MOST][MESSAGE_BYTES];
    static int count;
    pthread_mutex_lock(&lock);
    int index = 0;
    while (index < count && strcmp(shown[index], message) != 0) index++;
    bool has_room = index == count && count < MOST;
    if (has_room) snprintf(shown[count++], MESSAGE_BYTES, "%s", message);
    pthread_mutex_unlock(&lock);
    return has_room;
}

void tp_failure_show(const char *message) {
    const char *wish = getenv("TEXPROBE_LEGACY_FAILURES");
    if (wish && strcmp(wish, "quiet") == 0) return;
    bool stops = wish && strcmp(wish, "abort") == 0;
    if (stops || is_new(message)) fprintf(stderr, "texprobe: %s\n", message);
    if (stops) abort();
}

cudaError_t tp_failure_describe(const char *call, const char *name, cudaError_t error) {
    if (error == cudaSuccess) return error;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s%s%.300s: %s", call, name ? " on " : "", name ? name : "", cause);
    tp_set_last_error(message);
    /* The destructors of old code unbind after the runtime has gone, and no harm comes of it. */
    if (error != cudaErrorCudartUnloading) tp_failure_show(message);
    return error;
}

cudaError_t tp_failure_report(const char *call, const char *name, cudaError_t error) {
    if (error != cudaSuccess && cudaPeekAtLastError() != error) set_runtime_error(error);
    return tp_failure_describe(call, name, error);
}
