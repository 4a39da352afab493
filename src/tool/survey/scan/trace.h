/* Runs unoptimised IR on Values instead of numbers, and records the inline asm and nvvm intrinsics that it
 * meets. No optimiser has packed, reordered or dropped anything, so the result is what the source says, and
 * code that does more than move and convert values is refused at its own line. */
#ifndef TEXPROBE_SURVEY_SCAN_TRACE_H
#define TEXPROBE_SURVEY_SCAN_TRACE_H

#include "survey/scan/memory.h"
#include "util/place.h"

typedef struct {
    Arena *arena;  /* for the steps, which outlive the trace */
    Memory memory; /* for all else */
    Error *error;

    Wrapper lowered;     /* its steps and its shim */
    Place place;         /* where the probe file's own code last was, if it has line tables */
    LLVMValueRef branch; /* if the trace stopped because it depends on a parameter: the branch or switch */
    Value condition;     /* and what it tests */

    unsigned output_count, depth, fuel;
    bool has_stored;   /* through a pointer parameter */
    bool is_undefined; /* it stopped at a value that was never set, at a trap or at `unreachable` */
} Trace;

/* Returns false, with the reason in trace->error, if the function cannot be followed to its end. */
bool trace_call(Trace *trace, LLVMValueRef function, const Datum *arguments, Datum *result);
/* A value, or the address that a pointer parameter holds, as a Value. */
bool trace_value(Trace *trace, Datum datum, Value *value);

#endif
