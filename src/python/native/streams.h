/* Orders work between streams, with the CUDA driver's events.
 *
 * Nothing here ends a stream capture. An event may not cross the edge of a capture, so streams on its two
 * sides are left unordered: a graph runs where it is launched, and the program orders that itself. */
#ifndef TEXPROBE_PYTHON_STREAMS_H
#define TEXPROBE_PYTHON_STREAMS_H

#include "support.h"

#include <texprobe/runtime.h>

typedef struct CUctx_st *Context;

/* CUDA's names for the default streams. To libtexprobe NULL would also mean "wait until it is done". */
#define LEGACY_STREAM ((tp_stream)1)     /* NOLINT(performance-no-int-to-ptr) */
#define PER_THREAD_STREAM ((tp_stream)2) /* NOLINT(performance-no-int-to-ptr) */

/* Each context has default streams of its own, so a handle alone does not name a stream. */
typedef struct Stream {
    Context context;
    tp_stream handle;
} Stream;

static inline bool same_stream(Stream one, Stream other) {
    return one.context == other.context && one.handle == other.handle;
}

/* Comes before all else here, but for context_of_device. */
bool load_driver(void);

/* The context in which this thread's libraries work on a GPU: the current one if it is on that GPU, and else
 * the primary one. */
bool context_of_device(int device, Context *context);
bool is_current_context(Context context);

bool stream_is_captured(Stream stream);

/* `then` waits for the work that `first` has now. The host does not. */
bool stream_order(Stream first, Stream then);

/* The host waits for the stream, unless it is being captured. */
bool stream_wait(Stream stream);

/* A point in a stream's work that others can wait for, even after the stream is destroyed. All zeros is a
 * point that has passed. */
typedef struct Fence {
    Context context;
    unsigned long long context_id; /* a device that is reset keeps its context's address, and not this */
    struct CUevent_st *event;
    bool is_pending;
} Fence;

/* Moves the fence behind the stream's work. All streams of one fence are from one context. */
bool fence_place(Fence *fence, Stream stream);
bool fence_order(Fence *fence, Stream then);
bool fence_wait(Fence *fence);
void fence_destroy(Fence *fence);

/* Work on any number of streams of one context, for a later stream to wait for. All zeros is none. */
typedef struct Backlog {
    struct Mark *marks; /* one for each stream that may still be busy */
    size_t count;
    bool has_legacy_stream; /* which cannot be destroyed, and so needs no fence until somebody waits */
} Backlog;

/* Takes in the work that the stream has now. */
bool backlog_add(Backlog *backlog, Stream stream);
bool backlog_order(Backlog *backlog, Stream then);
void backlog_destroy(Backlog *backlog);

#endif
