/* The instructions that read a texture. Each fills all four channels of `result`; one that the format lacks
 * is 0. */
#ifndef TEXPROBE_RUNTIME_CPU_FETCH_H
#define TEXPROBE_RUNTIME_CPU_FETCH_H

#include "resource.h"

/* tex, in any of its forms. */
void tp_cpu_fetch(const Resource *texture, const tp_cpu_call *call, uint32_t result[MOST_CHANNELS]);

/* tld4: one channel of the four texels that a linear fetch from level 0 would blend. */
void tp_cpu_gather(const Resource *texture, const tp_cpu_call *call, uint32_t result[MOST_CHANNELS]);

#endif
