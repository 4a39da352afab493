/* Contexts. A texture's handle is an index into a table of its context, and means another texture in any
 * other. So a call makes that context current for as long as it runs, and then puts back what it found.
 *
 * It also relaxes the thread's capture mode. Otherwise allocating, freeing or waiting would end every stream
 * capture in the process, though none of them touches a captured stream. */
#ifndef TEXPROBE_RUNTIME_GPU_CONTEXT_H
#define TEXPROBE_RUNTIME_GPU_CONTEXT_H

#include "../texture.h"
#include "driver.h"

/* What to put back. */
typedef struct Visit {
    CUcontext callers; /* may be NULL */
    bool pushed;
    CUstreamCaptureMode mode;
} Visit;

/* The device and the context that a new texture gets. The second starts the device if need be. */
tp_status tp_gpu_choose_device(const tp_texture_desc *desc, int *device);
tp_status tp_gpu_choose_context(const tp_texture_desc *desc, Context *context);

/* False if the thread has none, or one that was destroyed. Starts nothing. */
bool tp_gpu_current_context(Context *context);

/* After TP_OK, call tp_gpu_leave, which hands `status` on. */
tp_status tp_gpu_enter(const Context *context, Visit *visit);
tp_status tp_gpu_leave(Visit *visit, tp_status status);

#endif
