/* Runs unoptimised IR on Values instead of numbers, and records the asm, intrinsics and accesses that it
 * meets. No optimiser has packed, reordered or dropped anything, so the result is what the source says, and
 * code that does more than move and convert values is refused at its own line. */
#ifndef TEXPROBE_SURVEY_SCAN_INTERPRET_H
#define TEXPROBE_SURVEY_SCAN_INTERPRET_H

#include "survey/scan/trace.h"

/* Returns false, with the reason in trace->error, if the function cannot be followed to its end. */
bool interpret_call(Trace *trace, LLVMValueRef function, const Datum *arguments, Datum *result);

#endif
