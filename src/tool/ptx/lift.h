/* Makes an inline asm out of what a compiler wrote, which is how texprobe learns the instruction for code
 * that has no asm of its own. The code stands in a function by itself, between marks: a mark is an asm that
 * is no real instruction, and only shows which register the compiler chose for an operand. */
#ifndef TEXPROBE_PTX_LIFT_H
#define TEXPROBE_PTX_LIFT_H

#include "ptx/reader.h"

/* The mark for operand 3 is "texprobe_operand 3, %r1;". Outputs are numbered first. */
#define OPERAND_MARK "texprobe_operand"

typedef struct {
    const char *template; /* NULL if the code branches, calls or has memory of its own */
    size_t
        instruction_count; /* after the first, an output may be written while an input is still to be read */
} Lifted;

/* The result lives in the arena. */
Lifted ptx_lift(Arena *arena, const PtxFunction *function, size_t output_count);

#endif
