/* The calls that are compared. One function makes them through the wrappers of host.h, on either side. */
#ifndef TEXPROBE_COMPARE_CALLS_H
#define TEXPROBE_COMPARE_CALLS_H

#include <texprobe/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Operation {
    OPERATION_FETCH,
    OPERATION_OFFSET,
    OPERATION_HALF,
    OPERATION_SPARSE,
    OPERATION_SAMPLE, /* tp_sample, and no wrapper */
    OPERATION_LOD,
    OPERATION_LOD_OFFSET,
    OPERATION_LOD_HALF,
    OPERATION_LOD_SPARSE,
    OPERATION_GRAD,
    OPERATION_GRAD_OFFSET,
    OPERATION_GRAD_HALF,
    OPERATION_GRAD_SPARSE,
    OPERATION_GATHER,
    OPERATION_GATHER_OFFSET,
    OPERATION_GATHER_SPARSE,
    /* From here on they ignore filters and address modes, */
    OPERATION_INDEX,
    OPERATION_INDEX_LOD,
    OPERATION_SIZE,
    /* from here on they take a surface, */
    OPERATION_SURFACE_SIZE,
    OPERATION_READ,
    /* and from here on they change it. */
    OPERATION_WRITE,
    OPERATION_FORMATTED,
    OPERATION_REDUCE,
    OPERATION_COUNT,
} Operation;

static inline bool has_gradients(Operation operation) {
    return operation >= OPERATION_GRAD && operation <= OPERATION_GRAD_SPARSE;
}

static inline bool is_gather(Operation operation) {
    return operation >= OPERATION_GATHER && operation <= OPERATION_GATHER_SPARSE;
}

/* Reductions of 32 bits come first. */
enum { NARROW_REDUCTIONS = 8, REDUCTIONS = 13 };

/* An operation uses the arguments that its wrapper has. */
typedef struct Call {
    float at[3], lod, gradient_x[3], gradient_y[3];
    int32_t index[3]; /* integer coordinates, or offsets */
    int32_t layer, level;
    /* A gather's channel, how halves are packed, the logarithm of an access's bytes or channels, or which
     * reduction. */
    int32_t variant;
    int32_t boundary;
    uint32_t value[4];
} Call;

typedef struct Answer {
    uint32_t words[4];
} Answer;

typedef struct Batch {
    Operation operation;
    tp_shape shape;
    unsigned long long handle;
    size_t count;
    const Call *calls;
    Answer *answers;
} Batch;

/* False if no wrapper does the operation on that shape. */
bool call_on_cpu(const Batch *batch);
/* Queues a kernel. The batch points to device memory. */
void call_on_gpu(const Batch *batch, tp_stream stream);

#ifdef __cplusplus
}
#endif

#endif
