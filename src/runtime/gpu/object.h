/* Translates a description into CUDA's texture object. */
#ifndef TEXPROBE_RUNTIME_GPU_OBJECT_H
#define TEXPROBE_RUNTIME_GPU_OBJECT_H

#include "../texture.h"

/* Sets the handle of a texture that has its storage, and whose context is current. */
tp_status tp_gpu_create_object(tp_texture *texture);

#endif
