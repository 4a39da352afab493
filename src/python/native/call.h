/* One call of libtexprobe on arrays, whatever it computes.
 *
 * Add the arrays, then begin, queue the work on `call.stream`, and end:
 *
 *     Call call = {.texels = texels};
 *     bool ok = (in = call_input(&call, "coords", coords)) && (out = call_output(&call, ...)) &&
 *               call_begin(&call) && LIBRARY_CALL(...);
 *     return call_end(&call, ok);
 *
 * The work goes on the first array's stream. It waits for the streams of the others, and they wait for it, so
 * each library sees it as if it were its own work, and does not reuse an array's memory too soon. */
#ifndef TEXPROBE_PYTHON_CALL_H
#define TEXPROBE_PYTHON_CALL_H

#include "memory.h"

/* What calls need to know of a texture, and what they leave for its destruction to know. */
typedef struct Texels {
    Context context; /* NULL on the CPU */
    int device;
    Memory *in_place;   /* the array that a buffer or pitched texture reads, or NULL */
    Fence written;      /* behind the latest queued change */
    Backlog reads;      /* which the next change waits for */
    Py_ssize_t version; /* counts the changes, so that a backward pass notices one */

    tp_stream only_stream; /* all work so far is on this one, unless `is_shared` */
    bool is_shared;        /* other streams or the user's kernels may use it */
    bool is_captured;      /* a graph keeps the texture alive, and knows nothing of the array under it */
} Texels;

enum { MAX_CALL_ARRAYS = 8 };

typedef struct Call {
    Texels *texels;
    bool writes_texels;
    bool is_copy; /* takes arrays from the host and from other GPUs too */

    struct {
        const char *name;
        Memory *memory;
        Stream stream;
    } arrays[MAX_CALL_ARRAYS];
    int count;
    Memory *output;
    PyObject *callers_output; /* or NULL, if the output is new */
    tp_stream stream;         /* set by call_begin. NULL makes libtexprobe wait for a copy */
} Call;

/* What these return lives until call_end. */

/* An array as it is, whose use the caller has checked. Takes over the reference. */
Memory *call_add(Call *call, const char *name, Memory *memory);

/* The array, or a copy of it in C order. One that needs a gradient is refused, except by a copy. */
Memory *call_input(Call *call, const char *name, PyObject *array);

/* `out`, or if that is None a new array from `library`. Comes after the inputs, which it may not overlap. */
Memory *call_output(Call *call, PyObject *out, PyObject *library, PyObject *shape, PyObject *dtype);

bool call_begin(Call *call);

/* Returns the output, or None if there is none; or NULL if not `ok`. */
PyObject *call_end(Call *call, bool ok);

void texels_used_on(Texels *texels, tp_stream stream);

#endif
