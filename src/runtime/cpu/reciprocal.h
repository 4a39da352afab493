/* The GPU's approximate reciprocal, which decides where a cubemap is read. */
#ifndef TEXPROBE_RUNTIME_CPU_RECIPROCAL_H
#define TEXPROBE_RUNTIME_CPU_RECIPROCAL_H

#include <stdint.h>

/* What rcp.approx.ftz.f32 gives for the bits of a float that has no sign. */
uint32_t tp_cpu_reciprocal(uint32_t bits);

#endif
