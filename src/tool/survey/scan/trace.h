/* One run through a probe: what it has found so far, and why it stopped. A function that returns false leaves
 * the reason in trace->error. */
#ifndef TEXPROBE_SURVEY_SCAN_TRACE_H
#define TEXPROBE_SURVEY_SCAN_TRACE_H

#include "survey/scan/choice.h"
#include "survey/scan/memory.h"
#include "util/name_set.h"

/* A plain store through a pointer parameter. */
typedef struct {
    unsigned parameter;
    uint64_t offset, size;
} Write;

typedef struct {
    Arena *arena;  /* for the steps, which outlive the trace */
    Memory memory; /* for all else */
    Error *error;
    Choice *choice;
    NameSet *known_operations;
    bool has_store_steps; /* see effect.h */

    Wrapper lowered; /* its steps, stores, results and shim */
    Place place;     /* where the probe file's own code last was, if it has line tables */
    LIST(Write) writes;
    unsigned output_count, depth, fuel;
    bool is_in_header, is_in_clangs_header; /* the instruction in hand is */
    bool uses_header;                       /* a step was */
    bool has_changed_memory;                /* a step may have, or has let another thread do so */

    int64_t assumed;     /* the selector's value */
    const char *failure; /* why it stopped, if it did */
    bool needs_store_steps;
    size_t needs_pointer; /* the Object.referrer for which a value will not do */
    bool is_undefined;    /* it stopped at a value that was never set, or at `unreachable` */
} Trace;

/* A value, or the address that a pointer parameter holds, as a Value. */
bool trace_value(Trace *trace, Datum datum, Value *value);
/* Fails if `address` is a constant reference's, and what it refers to may have changed since the call. */
bool trace_may_read(Trace *trace, Datum address);
/* Each field of the value, of that type, which lies at `address`. */
bool trace_fields(Trace *trace, LLVMContextRef context, Datum address, Type type, Values *values);
/* Fails with `problem`, unless it is NULL. */
bool trace_check(Trace *trace, const char *problem);

#endif
