/* Reads an opcode such as "fma.rn.ftz.f32" into the fields of a Decoded. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_OPCODE_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_OPCODE_H

#include "jobs/audit/emulator/step.h"

/* One modifier that the emulator does not know makes the whole instruction OP_UNKNOWN. */
Decoded decode_opcode(Arena *arena, const char *opcode);
/* Reads "f32" or "bf16x2". */
bool decode_type(const char *word, LaneType *type);

#endif
