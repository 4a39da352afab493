/* The PTX instructions that a compiler puts round a call: for loops, addresses, conversions and the packing
 * of values. These are the ones that are really computed, because two compilers may choose different ones for
 * the same thing. */
#ifndef TEXPROBE_JOBS_VERIFY_RUN_OPERATORS_H
#define TEXPROBE_JOBS_VERIFY_RUN_OPERATORS_H

#include "jobs/verify/arithmetic.h"

enum { MOST_OPERATOR_INPUTS = 4 };

typedef struct Operator Operator;

/* Sets `is_undefined` if C gives the conversion no meaning for this value. */
typedef uint64_t Compute(const Operator *self, const uint64_t *inputs, bool *is_undefined);

struct Operator {
    Compute *compute;     /* NULL for any other instruction */
    PtxType type, result; /* of its inputs, and for a `cvt` of its result */
    const char *opcode;
};

/* It keeps the pointer `opcode`. */
Operator operator_find(Arena *arena, const char *opcode, size_t input_count);
/* The low bits that the type has, extended as the type says. */
uint64_t extended(uint64_t bits, PtxType type);

#endif
