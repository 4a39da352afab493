/* PTX's integer, bit and video instructions, on the bits of their operands. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_INTEGER_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_INTEGER_H

#include "jobs/audit/emulator/step.h"

enum { MOST_INPUTS = 4 };

/* `carry` is the flag that .cc sets and that addc, subc and madc read. */
uint64_t integer_compute(const Decoded *step, const uint64_t in[MOST_INPUTS], bool *carry);
/* ORDER_LESS, ORDER_EQUAL or ORDER_GREATER. */
unsigned integer_order(uint64_t a, uint64_t b, LaneType type);

#endif
