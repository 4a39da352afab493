/* A machine with two GPUs, for test_two_gpus.py: stands in for the driver, and for those functions of
 * libtexprobe that would reach it. It does no work, and writes a line for each thing that is asked of it.
 *
 * Bits 40 and up of an address are the number of its GPU plus one. A stream is written GPU/handle. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texprobe/runtime.h>

struct CUctx_st {
    int device;
};
struct CUevent_st {
    int device;
    size_t stream;
};
struct tp_texture {
    tp_texture_desc desc;
};
typedef struct CUctx_st *Context;
typedef struct CUevent_st *Event;

enum { NOT_READY = 600, INVALID_HANDLE = 400 };
static struct CUctx_st contexts[2] = {{0}, {1}};
static Context stack[8] = {&contexts[0]};
static int top;
static char lines[4096];

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(lines + strlen(lines), sizeof lines - strlen(lines), format, values);
    va_end(values);
}

/* What has been asked since the last call. */
const char *mock_take_lines(void) {
    static char taken[sizeof lines];
    memcpy(taken, lines, sizeof lines);
    lines[0] = '\0';
    return taken;
}

/* The driver */

int cuGetErrorString(int error, const char **text) {
    *text = error ? "invalid handle" : "";
    return 0;
}
int cuDeviceGet(int *device, int number) {
    *device = number;
    return 0;
}
int cuDevicePrimaryCtxRetain(Context *context, int device) {
    *context = &contexts[device];
    return 0;
}
int cuCtxGetCurrent(Context *context) {
    *context = stack[top];
    return 0;
}
int cuCtxGetDevice(int *device) {
    *device = stack[top]->device;
    return 0;
}
int cuCtxGetId(Context context, unsigned long long *id) {
    *id = (unsigned)context->device;
    return 0;
}
int cuCtxPushCurrent_v2(Context context) {
    stack[++top] = context;
    return 0;
}
int cuCtxPopCurrent_v2(Context *context) {
    *context = stack[top--];
    return 0;
}
int cuThreadExchangeStreamCaptureMode(const int *mode) {
    return !mode;
}
int cuStreamGetCaptureInfo_v2(tp_stream stream, int *status) {
    *status = 0;
    return !stream;
}
int cuStreamGetId(tp_stream stream, unsigned long long *id) {
    *id = (size_t)stream;
    return 0;
}
int cuEventQuery(Event event) {
    return event->stream ? NOT_READY : 0;
}
int cuEventDestroy_v2(Event event) {
    free(event);
    return 0;
}

int cuEventCreate(Event *event) {
    *event = malloc(sizeof **event);
    if (!*event) abort();
    **event = (struct CUevent_st){stack[top]->device, 0};
    return 0;
}

int cuEventRecord(Event event, tp_stream stream) {
    event->stream = (size_t)stream;
    return event->device == stack[top]->device ? 0 : INVALID_HANDLE;
}

int cuStreamWaitEvent(tp_stream stream, Event event) {
    note("%d/%zu waits for %d/%zu\n", stack[top]->device, (size_t)stream, event->device, event->stream);
    return 0;
}

int cuEventSynchronize(Event event) {
    note("the host waits for %d/%zu\n", event->device, event->stream);
    event->stream = 0;
    return 0;
}

/* libtexprobe */

static tp_status note_work(const char *what, const tp_texture *texture, tp_stream stream) {
    note("%s on %d/%zu\n", what, texture->desc.device, (size_t)stream);
    return TP_OK;
}

tp_status tp_pointer_device(const void *pointer, int *device) {
    *device = (int)((uintptr_t)pointer >> 40) - 1;
    return TP_OK;
}

tp_status tp_texture_create_sized(const tp_texture_desc *desc, size_t desc_bytes, tp_texture **texture) {
    *texture = malloc(sizeof **texture);
    if (desc_bytes != sizeof *desc || !*texture) abort();
    (*texture)->desc = *desc;
    (*texture)->desc.levels = 1;
    if (!desc->has_device) (*texture)->desc.device = stack[top]->device;
    return note_work("create", *texture, desc->stream);
}

tp_status tp_texture_describe_sized(const tp_texture *texture, tp_texture_desc *desc, size_t desc_bytes) {
    memcpy(desc, &texture->desc, desc_bytes);
    return TP_OK;
}

tp_status tp_sample_sized(const tp_texture *texture, const tp_sample_desc *desc, size_t desc_bytes) {
    (void)desc_bytes;
    return note_work("sample", texture, desc->stream);
}

tp_status tp_texture_upload_sized(tp_texture *texture, const tp_region *region, size_t region_bytes,
                                  const void *data, tp_stream stream) {
    (void)region, (void)region_bytes, (void)data;
    return note_work("upload", texture, stream);
}

tp_status tp_texture_destroy_async(tp_texture *texture, tp_stream stream) {
    note_work("destroy", texture, stream);
    free(texture);
    return TP_OK;
}

void tp_texture_destroy_later(tp_texture *texture, void (*done)(void *), void *argument) {
    note("destroy later\n");
    free(texture);
    if (done) done(argument);
}

int tp_texture_device(const tp_texture *texture) {
    return texture->desc.device;
}
struct CUctx_st *tp_texture_context(const tp_texture *texture) {
    return &contexts[texture->desc.device];
}
