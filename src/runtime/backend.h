/* The public functions check their arguments, and then hand the work to a back end: gpu/ for a CUDA texture,
 * and cpu_backend.c for one that is on_cpu. So both accept the same calls and refuse the same mistakes. */
#ifndef TEXPROBE_RUNTIME_BACKEND_H
#define TEXPROBE_RUNTIME_BACKEND_H

#include "jobs.h"
#include "texture.h"

/* Where work is queued, and whether it must have finished on return. The CPU always finishes it. */
typedef struct Queue {
    tp_stream stream;
    bool wait;
} Queue;

/* What a texture that is being destroyed must outlast. */
typedef enum Ending {
    END_NOW,          /* all the queued work, for which the caller waits */
    END_AFTER_STREAM, /* one stream's */
    END_LATER         /* all the queued work, with nobody waiting */
} Ending;

/* Descriptions have passed the rules, and regions and points their checks. Whether memory can be reached is
 * for the back end to check. After `create` or `view` has failed, the texture is ready for `destroy`. */
typedef struct Backend {
    tp_status (*limits)(const tp_texture_desc *desc, tp_limits *limits);

    /* Gives a new texture its storage and handle. `asked` says on which device. */
    tp_status (*create)(tp_texture *texture, const tp_texture_desc *asked, Queue queue);

    /* Gives a handle to a new texture that has its storage and context. */
    tp_status (*view)(tp_texture *texture);

    tp_status (*copy)(const tp_texture *texture, const CopyJob *job, Queue queue);
    tp_status (*build_mipmaps)(const tp_texture *texture, Queue queue);
    tp_status (*sample)(const tp_texture *texture, const tp_sample_desc *points);
    tp_status (*resample)(const tp_texture *texture, const ResampleJob *job, tp_stream stream);

    /* Takes the texture whatever it returns. */
    tp_status (*destroy)(tp_texture *texture, Ending ending, tp_stream stream);
} Backend;

const Backend *tp_gpu_backend(void);
const Backend *tp_cpu_backend(void);

static inline const Backend *backend_for(const tp_texture_desc *desc) {
    return desc->on_cpu ? tp_cpu_backend() : tp_gpu_backend();
}

#endif
