/* How large a texture a device allows. */
#ifndef TEXPROBE_RUNTIME_GPU_BOUNDS_H
#define TEXPROBE_RUNTIME_GPU_BOUNDS_H

#include <texprobe/runtime.h>

/* For a description that tp_check_enums accepts. */
tp_status tp_gpu_limits(int device, const tp_texture_desc *desc, tp_limits *limits);

#endif
