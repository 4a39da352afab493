/* Says in words what the parts of an instruction are for, after the PTX ISA. Strings live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_MEANING_H
#define TEXPROBE_JOBS_LOOKUP_MEANING_H

#include "catalog/catalog.h"

typedef struct {
    const char *role; /* one word, for programs */
    const char *text;
} Meaning;

/* Both are NULL if the asm is not one texture or surface instruction. */
Meaning operand_meaning(Arena *arena, const Instruction *instruction, size_t operand);
/* NULL if the value is not converted. */
const char *conversion_meaning(Arena *arena, const Value *value);
const char *why_no_intrinsic(Arena *arena, const Instruction *instruction);

#endif
