#include "streams.h"

#include <dlfcn.h>

/* The driver's numbers. Its header is not needed for so few, and a machine without a toolkit has none. */
enum { NOT_READY = 600, CAPTURE_MODE_RELAXED = 2, EVENT_WITHOUT_TIMING = 2 };
enum { MAX_DEVICES = 64 };
typedef struct CUevent_st *Event;

static struct {
    bool is_loaded;
    int (*error_string)(int, const char **);
    int (*get_device)(int *, int);
    int (*retain_primary)(Context *, int);
    int (*current_context)(Context *);
    int (*current_device)(int *);
    int (*context_id)(Context, unsigned long long *);
    int (*push_context)(Context);
    int (*pop_context)(Context *);
    int (*exchange_capture_mode)(int *);
    int (*capture_info)(tp_stream, int *, uint64_t *, void *, void *, void *);
    int (*stream_id)(tp_stream, unsigned long long *);
    int (*stream_wait_event)(tp_stream, Event, unsigned);
    int (*create_event)(Event *, unsigned);
    int (*record_event)(Event, tp_stream);
    int (*query_event)(Event);
    int (*synchronize_event)(Event);
    int (*destroy_event)(Event);
} driver;

bool load_driver(void) {
    static const Symbol symbols[] = {
        {"cuGetErrorString", (void *)&driver.error_string},
        {"cuDeviceGet", (void *)&driver.get_device},
        {"cuDevicePrimaryCtxRetain", (void *)&driver.retain_primary},
        {"cuCtxGetCurrent", (void *)&driver.current_context},
        {"cuCtxGetDevice", (void *)&driver.current_device},
        {"cuCtxGetId", (void *)&driver.context_id},
        {"cuCtxPushCurrent_v2", (void *)&driver.push_context},
        {"cuCtxPopCurrent_v2", (void *)&driver.pop_context},
        {"cuThreadExchangeStreamCaptureMode", (void *)&driver.exchange_capture_mode},
        {"cuStreamGetCaptureInfo_v2", (void *)&driver.capture_info},
        {"cuStreamGetId", (void *)&driver.stream_id},
        {"cuStreamWaitEvent", (void *)&driver.stream_wait_event},
        {"cuEventCreate", (void *)&driver.create_event},
        {"cuEventRecord", (void *)&driver.record_event},
        {"cuEventQuery", (void *)&driver.query_event},
        {"cuEventSynchronize", (void *)&driver.synchronize_event},
        {"cuEventDestroy_v2", (void *)&driver.destroy_event},
        {NULL, NULL},
    };
    if (driver.is_loaded) return true;
    void *handle = dlopen("libcuda.so.1", RTLD_NOW);
    driver.is_loaded = handle && !find_symbols(handle, symbols);
    return driver.is_loaded || raise_error("no_driver", "(y)", dlerror());
}

static bool succeeded(int result, const char *purpose) {
    const char *reason = NULL;
    if (!result) return true;
    driver.error_string(result, &reason);
    return raise_error("from_driver", "(sz)", purpose, reason);
}

bool context_of_device(int device, Context *context) {
    static Context primaries[MAX_DEVICES]; /* retained for the life of the process, as CUDA's runtime does */
    int current;
    if (!load_driver()) return false;
    if (!driver.current_device(&current) && current == device)
        return succeeded(driver.current_context(context), "find the current context");
    *context = device < MAX_DEVICES ? primaries[device] : NULL;
    if (*context) return true;
    if (!succeeded(driver.get_device(&current, device), "find an array's GPU") ||
        !succeeded(driver.retain_primary(context, current), "start an array's GPU"))
        return false;
    if (device < MAX_DEVICES) primaries[device] = *context;
    return true;
}

bool is_current_context(Context context) {
    Context current;
    return !driver.current_context(&current) && current == context;
}

/* Makes `context` current, and lets the thread query and wait while any stream is captured. */
typedef struct Scope {
    int error, capture_mode;
} Scope;

static Scope enter(Context context) {
    Scope scope = {driver.push_context(context), CAPTURE_MODE_RELAXED};
    if (!scope.error) driver.exchange_capture_mode(&scope.capture_mode);
    return scope;
}

static int leave(Scope scope, int result) {
    Context left;
    if (scope.error) return scope.error;
    driver.exchange_capture_mode(&scope.capture_mode);
    driver.pop_context(&left);
    return result;
}

/* The capture that a stream is in, or 0. Fails for a default stream that a captured stream blocks. */
static int find_capture(Stream stream, uint64_t *capture) {
    int status = 0;
    uint64_t id = 0;
    Scope scope = enter(stream.context);
    int result = leave(scope, driver.capture_info(stream.handle, &status, &id, NULL, NULL, NULL));
    *capture = !result && status ? id + 1 : 0;
    return result;
}

bool stream_is_captured(Stream stream) {
    uint64_t capture;
    return stream.handle != LEGACY_STREAM && !find_capture(stream, &capture) && capture;
}

static int record(Event *event, Stream stream) {
    Scope scope = enter(stream.context);
    int result = *event ? 0 : driver.create_event(event, EVENT_WITHOUT_TIMING);
    return leave(scope, result ? result : driver.record_event(*event, stream.handle));
}

static int queue_wait(Event event, Stream stream) {
    Scope scope = enter(stream.context);
    return leave(scope, driver.stream_wait_event(stream.handle, event, 0));
}

bool stream_order(Stream first, Stream then) {
    uint64_t first_capture, then_capture;
    if (same_stream(first, then)) return true;
    int first_result = find_capture(first, &first_capture), then_result = find_capture(then, &then_capture);
    if (first_capture != then_capture) return true;

    Event event = NULL;
    int result = first_result ? first_result : then_result;
    if (!result) result = record(&event, first);
    if (!result) result = queue_wait(event, then);
    if (event) driver.destroy_event(event);
    return succeeded(result, "order the arrays' streams");
}

bool stream_wait(Stream stream) {
    Fence fence = {0};
    bool has_waited = fence_place(&fence, stream) && fence_wait(&fence);
    fence_destroy(&fence);
    return has_waited;
}

/* A context that is destroyed or reset takes its events along, and to touch one then would crash. */
static void forget_dead_event(Fence *fence) {
    unsigned long long id;
    if (fence->event && (driver.context_id(fence->context, &id) || id != fence->context_id))
        *fence = (Fence){0};
}

bool fence_place(Fence *fence, Stream stream) {
    uint64_t capture;
    int result = find_capture(stream, &capture);
    if (capture) return true;
    forget_dead_event(fence);
    fence->context = stream.context;
    if (!result) result = driver.context_id(stream.context, &fence->context_id);
    fence->is_pending = succeeded(result ? result : record(&fence->event, stream), "mark the stream's work");
    return fence->is_pending;
}

static bool update(Fence *fence) {
    if (fence->is_pending) forget_dead_event(fence);
    if (!fence->is_pending) return true;
    Scope scope = enter(fence->context);
    int result = leave(scope, driver.query_event(fence->event));
    fence->is_pending = result != 0;
    return result == NOT_READY || succeeded(result, "finish earlier work");
}

bool fence_order(Fence *fence, Stream then) {
    uint64_t capture;
    if (!update(fence)) return false;
    if (!fence->is_pending) return true;
    int result = find_capture(then, &capture);
    if (capture) return fence_wait(fence);
    return succeeded(result ? result : queue_wait(fence->event, then), "wait for the texels");
}

bool fence_wait(Fence *fence) {
    if (!update(fence)) return false;
    if (!fence->is_pending) return true;
    Event event = fence->event;
    Scope scope = enter(fence->context);
    PyThreadState *thread = PyEval_SaveThread();
    int result = leave(scope, driver.synchronize_event(event));
    PyEval_RestoreThread(thread);
    return succeeded(result, "finish earlier work") && update(fence); /* another thread may have moved it */
}

void fence_destroy(Fence *fence) {
    forget_dead_event(fence);
    if (fence->event) driver.destroy_event(fence->event);
    *fence = (Fence){0};
}

/* A new stream may get the handle of a destroyed one whose work still runs, but never its id. */
typedef struct Mark {
    unsigned long long stream_id;
    Fence fence;
} Mark;

/* The stream's own mark, or else one that has passed, or else a new one. */
static Mark *find_mark(Backlog *backlog, unsigned long long stream_id) {
    for (size_t i = 0; i < backlog->count; i++)
        if (backlog->marks[i].stream_id == stream_id) return &backlog->marks[i];
    for (size_t i = 0; i < backlog->count; i++) {
        if (!update(&backlog->marks[i].fence)) return NULL;
        if (!backlog->marks[i].fence.is_pending) return &backlog->marks[i];
    }
    Mark *marks = PyMem_Realloc(backlog->marks, (backlog->count + 1) * sizeof *marks);
    if (!marks) return (Mark *)PyErr_NoMemory();
    backlog->marks = marks;
    marks[backlog->count] = (Mark){0};
    return &marks[backlog->count++];
}

static bool mark_stream(Backlog *backlog, Stream stream) {
    unsigned long long id = 0;
    Scope scope = enter(stream.context);
    if (!succeeded(leave(scope, driver.stream_id(stream.handle, &id)), "look up the stream")) return false;
    Mark *mark = find_mark(backlog, id);
    if (mark) mark->stream_id = id;
    return mark && fence_place(&mark->fence, stream);
}

bool backlog_add(Backlog *backlog, Stream stream) {
    backlog->has_legacy_stream |= stream.handle == LEGACY_STREAM;
    return stream.handle == LEGACY_STREAM || stream_is_captured(stream) || mark_stream(backlog, stream);
}

bool backlog_order(Backlog *backlog, Stream then) {
    if (stream_is_captured(then)) return true;
    if (backlog->has_legacy_stream && then.handle != LEGACY_STREAM) {
        if (!mark_stream(backlog, (Stream){then.context, LEGACY_STREAM})) return false;
        backlog->has_legacy_stream = false;
    }
    for (size_t i = 0; i < backlog->count; i++)
        if (!fence_order(&backlog->marks[i].fence, then)) return false;
    return true;
}

void backlog_destroy(Backlog *backlog) {
    for (size_t i = 0; i < backlog->count; i++) fence_destroy(&backlog->marks[i].fence);
    PyMem_Free(backlog->marks);
    *backlog = (Backlog){0};
}
