/* Finds the inline asm and nvvm intrinsics that a probe runs, and traces each operand to an argument and each
 * field of the result to an output. */
#ifndef TEXPROBE_SURVEY_SCAN_SCAN_H
#define TEXPROBE_SURVEY_SCAN_SCAN_H

#include "catalog/catalog.h"
#include "util/place.h"

#include <llvm-c/Core.h>

/* Completes `wrapper`, which has its signature, from its probe (see probes/call.cuh). The result lives in
 * `arena`; each case has an Instruction of its own, without an id unless it is a texture instruction. Returns
 * false, with the reason in `error` and its line in `place`, if the code is more than a wrapper can hold. */
bool scan_probe(Arena *arena, LLVMValueRef probe, Wrapper *wrapper, Place *place, Error *error);

#endif
