/* Checks the arrays of a call, and finds the GPU that they are on. */
#ifndef TEXPROBE_RUNTIME_FILTER_ARRAYS_H
#define TEXPROBE_RUNTIME_FILTER_ARRAYS_H

#include "../gpu/context.h"
#include "types.h"

enum { MAX_ARRAYS = 6, MAX_SIZE = 1 << 30 };

/* The arrays of one call, as far as they have been added. */
typedef struct Arrays {
    int count;
    struct Span {
        const char *name;
        const char *data, *begin, *end;
        bool written;
    } spans[MAX_ARRAYS];
} Arrays;

typedef enum Access { READ_ONLY, WRITTEN } Access;

/* Copies sizes along x, y and z, with 1 for the zeros at the end. `axes` counts those before. */
tp_status tp_read_sizes(const char *name, const size_t theirs[3], int ours[3], int *axes);
tp_status tp_read_count(const char *name, size_t theirs, int *ours);

/* Gives `array` its default strides, with the channel first if `interleaved`. */
void tp_fill_strides(tp_array *array, const int extent[INDICES], bool interleaved);

/* Refuses an array that is missing, misaligned or of no type, or that overlaps another while one is
 * written. */
tp_status tp_add_array(Arrays *arrays, const char *name, const tp_array *array, const int extent[INDICES],
                       Access access);

/* Whether kernels on `device` can use them all. */
tp_status tp_check_arrays_on(const Arrays *arrays, int device, tp_stream stream);

/* Checks that one GPU reaches them all, and enters the context in which `stream` works on it. After TP_OK,
 * call tp_gpu_leave. */
tp_status tp_enter_arrays(const Arrays *arrays, tp_stream stream, Context *context, Visit *visit);

/* The offset just past the last element, for strides that are not negative. */
long long tp_array_span(const tp_array *array, const int extent[INDICES]);

#endif
