/* Attaches memory to an instance: one function for each kind, with that kind's rules. */
#ifndef TEXPROBE_LEGACY_ATTACH_H
#define TEXPROBE_LEGACY_ATTACH_H

#include "instance.h"

/* The arguments of a bind call. Each kind reads its own. */
typedef struct {
    const struct cudaChannelFormatDesc *format;
    size_t *offset;
    CUdeviceptr pointer;
    size_t size, width, height, pitch;
    CUarray array;
    CUmipmappedArray mipmap;
} Memory;

typedef cudaError_t Attach(const Reference *reference, Instance *instance, const Memory *memory);

Attach tp_attach_linear, tp_attach_pitched, tp_attach_array, tp_attach_mipmap, tp_attach_surface;

/* Leaves the texture unbound. `memory` is not read. */
Attach tp_attach_nothing;

#endif
