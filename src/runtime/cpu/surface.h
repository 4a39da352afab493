/* The instructions that read and write a surface: suld, sust and sured. */
#ifndef TEXPROBE_RUNTIME_CPU_SURFACE_H
#define TEXPROBE_RUNTIME_CPU_SURFACE_H

#include "resource.h"

void tp_cpu_access_surface(const Resource *surface, tp_cpu_call *call);

/* Its planes, layers or faces. */
int32_t tp_cpu_surface_slices(const Resource *surface);

#endif
