/* The PTX instructions with which compilers move bits about: mov, cvt, and, shr, prmt, selp and their kin. */
#ifndef TEXPROBE_JOBS_VERIFY_ARITHMETIC_H
#define TEXPROBE_JOBS_VERIFY_ARITHMETIC_H

#include "jobs/verify/bits.h"

typedef struct {
    unsigned width; /* 0 if there is no such type */
    bool is_signed, is_float;
} PtxType;

/* Reads a modifier such as "s16" or "pred". */
PtxType ptx_type(const char *modifier);
/* The last type among an opcode's modifiers, or the one `back` places before it. */
PtxType opcode_type(Arena *arena, const char *opcode, unsigned back);

/* Returns false if the result is more than its inputs' bits rearranged. */
bool arithmetic_evaluate(Symbols *symbols, const char *opcode, const Bits *inputs, size_t count,
                         Bits *result);

#endif
