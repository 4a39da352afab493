/* The texture unit in software, as the rest of libtexprobe sees it. It calls no CUDA function.
 *
 * The caller owns the texels and checks the description. The unit turns both into a handle, which the
 * wrappers of <texprobe/host.h> take where a kernel takes a texture or surface object. A handle reads the
 * texels in place, so they must outlive it. Any thread may call any function. */
#ifndef TEXPROBE_RUNTIME_CPU_UNIT_H
#define TEXPROBE_RUNTIME_CPU_UNIT_H

#include <texprobe/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One level in host memory: texels along x, then rows, then planes, layers or faces with no gap between. */
typedef struct CpuLevel {
    void *texels;
    size_t pitch_bytes; /* from row to row; 0 is packed */
} CpuLevel;

/* Refuses, by name, what the unit cannot do with the GPU's bits. `desc` has passed tp_check_enums. */
tp_status tp_cpu_check(const tp_texture_desc *desc);

/* `filled` has passed the rules and tp_cpu_check, and has every size at least 1. `levels` has one entry for
 * each of its levels. */
tp_status tp_cpu_texture_create(const tp_texture_desc *filled, const CpuLevel *levels,
                                unsigned long long *handle);

/* A surface over level number `level`, whose memory is `memory`. That is aligned as by malloc. */
tp_status tp_cpu_surface_create(const tp_texture_desc *filled, size_t level, const CpuLevel *memory,
                                unsigned long long *handle);

/* Either kind of handle; 0 is allowed. The texels are left alone. */
void tp_cpu_destroy(unsigned long long handle);

/* What the sampling kernel computes, finished on return: the texture's own filter, at a level of detail only
 * if it has levels. `points` has been checked, and points to host memory. */
void tp_cpu_sample(unsigned long long handle, const tp_sample_desc *points);

#ifdef __cplusplus
}
#endif

#endif
