/* The level of detail that gradients ask for, in 256ths of a level, before the texture's bias and limits. */
#ifndef TEXPROBE_RUNTIME_CPU_DETAIL_H
#define TEXPROBE_RUNTIME_CPU_DETAIL_H

#include "resource.h"

int32_t tp_cpu_gradient_lod(const Resource *texture, const tp_cpu_call *call);

#endif
