/* What a traced probe does to the world outside it: the steps that it runs, and its accesses to the caller's
 * memory.
 *
 * Most probes that write through a pointer just hand back a second result, and some output languages return
 * it instead. So a store is first only collected, to be made after the last step. Where that could be told
 * from what the source does, the trace asks to be run again, with every store as a step in its own place.
 *
 * Each function returns false, with the reason in trace->error, if a wrapper cannot do the same. */
#ifndef TEXPROBE_SURVEY_SCAN_EFFECT_H
#define TEXPROBE_SURVEY_SCAN_EFFECT_H

#include "survey/scan/trace.h"

/* Adds a step for an inline asm, an intrinsic, an atomic or a cast between address spaces. */
bool effect_step(Trace *trace, LLVMValueRef operation, const Datum *operands, Datum *result);

/* These take any address: the probe's own, or the caller's. */
bool effect_load(Trace *trace, LLVMValueRef load, const Datum *operands, Datum *result);
bool effect_store(Trace *trace, LLVMValueRef store, const Datum *operands);
/* `call` is the memcpy or memset that does it. */
bool effect_copy(Trace *trace, LLVMValueRef call, Datum to, Datum from, uint64_t size);

/* Puts the collected stores into trace->lowered. `pointees` has the address in each pointer parameter. */
bool effect_finish(Trace *trace, LLVMContextRef context, const Datum *pointees);

#endif
