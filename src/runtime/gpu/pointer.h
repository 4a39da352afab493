/* Where a pointer points. A bad one in a kernel would end the whole context, so it is refused beforehand. */
#ifndef TEXPROBE_RUNTIME_GPU_POINTER_H
#define TEXPROBE_RUNTIME_GPU_POINTER_H

#include <texprobe/runtime.h>

typedef enum Residence {
    PAGEABLE,  /* ordinary host memory, which kernels cannot reach */
    ON_DEVICE, /* of one GPU */
    SHARED     /* pinned or managed, which every GPU reaches */
} Residence;

typedef struct Memory {
    Residence residence;
    int device; /* -1 for host memory */
    bool read_only;
} Memory;

/* The driver has been loaded. Only the current context can say whether memory is read-only. */
tp_status tp_gpu_find_memory(const void *pointer, Memory *memory);

/* Whether the memory is out of reach for kernels on `stream`. What cudaMallocAsync gives during a capture is
 * no memory until the graph runs, and the driver cannot tell it from the host's, so there all is let pass. */
bool tp_gpu_is_out_of_reach(const Memory *memory, tp_stream stream);

/* Whether kernels on `device` can read `pointer`, and write it if need be. `field` names it in the message.
 * `stream` is where they will be queued, or NULL if that is not known. */
tp_status tp_gpu_check_pointer(int device, tp_stream stream, const char *field, const void *pointer,
                               bool written);

#endif
