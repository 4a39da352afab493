/* Destroying without waiting. CUDA has no stream-ordered way to free an array: cudaFreeArray waits for all
 * the work of the context, and meanwhile holds up the launches of every other thread, so a thread of our own
 * would not help.
 *
 * A destroyed texture is therefore put on a list. Its array goes to the next texture that needs the same one.
 * A texture that has no array to itself is freed once its stream has passed it. The rest are freed together
 * when something waits for the device anyway, or when they hold more than the limit.
 *
 * The context is current in all of these, and the entries of other contexts are left alone. */
#ifndef TEXPROBE_RUNTIME_GPU_RETIRED_H
#define TEXPROBE_RUNTIME_GPU_RETIRED_H

#include "../texture.h"

/* Takes the texture, whose `retirement` says what it waits for. */
void tp_gpu_retire(tp_texture *texture);

/* Gives `texture` the storage of a retired one, if one fits and is idle. */
bool tp_gpu_reuse_idle(tp_texture *texture);

/* The same for one that was destroyed on `stream`, and that later work there may therefore use. */
bool tp_gpu_reuse_after(tp_texture *texture, tp_stream stream);

/* In any context. Needs none to be current. */
bool tp_gpu_any_retired(void);

/* Waits for the context's work without ending a capture. Then frees `also`, unless it is NULL, and all that
 * was retired, but for the textures that a graph holds. */
void tp_gpu_trim(const Context *context, tp_texture *also);

/* Frees the host's part of a texture whose context is gone. Needs no current context. */
void tp_gpu_forget(tp_texture *texture);

#endif
