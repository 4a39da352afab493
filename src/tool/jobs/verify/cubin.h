/* Takes the machine code out of a cubin, which is ELF with a section .text.NAME for each kernel. Not every
 * toolkit has cuobjdump. */
#ifndef TEXPROBE_JOBS_VERIFY_CUBIN_H
#define TEXPROBE_JOBS_VERIFY_CUBIN_H

#include "util/text.h"

typedef struct {
    const char *name;
    Text code;
} Kernel;

typedef LIST(Kernel) Kernels;

/* The list lives in the arena and points into `cubin`. It is empty if that is not well-formed ELF. */
Kernels cubin_kernels(Arena *arena, const Text *cubin);

#endif
