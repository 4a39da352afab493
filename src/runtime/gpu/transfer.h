/* Queues the work that moves texels. The texture's context is current, and `stream` is of it. */
#ifndef TEXPROBE_RUNTIME_GPU_TRANSFER_H
#define TEXPROBE_RUNTIME_GPU_TRANSFER_H

#include "../jobs.h"
#include "../texture.h"

tp_status tp_gpu_copy(const tp_texture *texture, const CopyJob *job, tp_stream stream);
tp_status tp_gpu_build_mipmaps(const tp_texture *texture, tp_stream stream);

#endif
