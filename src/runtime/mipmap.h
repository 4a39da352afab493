/* Builds the levels of a texture from its level 0, on the GPU. */
#ifndef TEXPROBE_RUNTIME_MIPMAP_H
#define TEXPROBE_RUNTIME_MIPMAP_H

#include <texprobe/runtime.h>

/* The texture's device is current. */
tp_status tp_queue_mipmaps(const tp_texture *texture, tp_stream stream);

#endif
