/* Builds the parts of an answer from the catalog's entries. Results live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_DESCRIBE_H
#define TEXPROBE_JOBS_LOOKUP_DESCRIBE_H

#include "jobs/lookup/answer.h"

/* `wrapper` and `inputs`, which give the operands their values, are NULL for an instruction by itself. */
InstructionAnswer describe_instruction(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                                       const Values *inputs);
/* In full, for the case with that index. */
CallAnswer describe_wrapper(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, size_t shown);
/* In brief, for a table. */
WrapperSummary summarise_wrapper(Arena *arena, const Wrapper *wrapper);

/* The case that a value of the selector picks. */
size_t case_of(const Wrapper *wrapper, int64_t value);
/* The case of a call that leaves the selector out; the first if none may. */
size_t default_case(const Wrapper *wrapper);
/* As the toolkit declares it, or as device.hpp does. With `other`, a wrapper of the same function, the types
 * that follow the element type in both are spelled T. */
const char *call_signature(Arena *arena, const Catalog *catalog, const Wrapper *wrapper,
                           const Wrapper *other);

#endif
