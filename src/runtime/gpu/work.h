/* Queueing work on a texture, on a stream that the caller chose. Two kinds of stream need care.
 *
 * One of another context would run our kernel there, where the handle means another texture. So the work goes
 * on a stream of the texture's context, which events tie to the caller's before and after. The default stream
 * of a thread that is in another context of the same GPU is treated alike.
 *
 * One that is being captured runs the work whenever its graph is launched, so the graph gets a hold on the
 * texture. Waiting for such a stream would end the capture, and is refused. */
#ifndef TEXPROBE_RUNTIME_GPU_WORK_H
#define TEXPROBE_RUNTIME_GPU_WORK_H

#include "../backend.h"
#include "context.h"

typedef struct Work {
    tp_stream stream; /* where to queue it */
    bool captured;

    bool deferred; /* the texture's array may have no memory */
    Visit visit;
    Queue queue;
    CUcontext context, foreign; /* the texture's, and that of the caller's stream if it is another */
} Work;

/* Enters the texture's context. After TP_OK, call tp_gpu_end_work, which hands `status` on. */
tp_status tp_gpu_begin_work(const tp_texture *texture, Queue queue, Work *work);
tp_status tp_gpu_end_work(Work *work, tp_status status);

#endif
