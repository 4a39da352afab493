/* PTX's floating-point instructions, on the bits of their operands. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_FLOATING_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_FLOATING_H

#include "jobs/audit/emulator/integer.h"

typedef enum {
    /* As written. The error of an approximate instruction is not known, so it is given one in its last bit.
     */
    ARITHMETIC_FAITHFUL,
    /* Without what compilers choose freely: nothing is approximate, flushed to zero or fused. A difference
     * that remains is not one of precision. */
    ARITHMETIC_LEVELLED,
} Arithmetic;

/* Arithmetic, and a conversion from or to floating point. */
uint64_t float_compute(const Decoded *step, const uint64_t in[MOST_INPUTS], Arithmetic arithmetic);
/* One of the ORDER_ values, for one lane. */
unsigned float_order(uint64_t a, uint64_t b, LaneType type, bool flushes);

long double float_decode(uint64_t bits, LaneType type);
uint64_t float_encode(long double value, LaneType type, Rounding rounding);

#endif
