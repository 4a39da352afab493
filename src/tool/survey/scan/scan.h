/* Finds the inline asm, the intrinsics and the accesses to memory that a probe runs, and traces each operand
 * to an argument and each field of the result to an output. */
#ifndef TEXPROBE_SURVEY_SCAN_SCAN_H
#define TEXPROBE_SURVEY_SCAN_SCAN_H

#include "survey/probe.h"

/* Completes the wrapper of each of the batch's calls, which has its signature. A call whose code is more than
 * a wrapper can hold gets the reason as its failure, and that line as its place. The results live in `arena`;
 * each case has an Instruction of its own, without an id unless it is a texture instruction. Returns false
 * only if the batch cannot be read. */
bool scan_batch(Arena *arena, const Batch *batch, Error *error);

#endif
