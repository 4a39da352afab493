/* Reads a case's kernel in PTX, and says what it does in terms of the call's arguments: which instructions it
 * runs, where each operand comes from, and what it stores. Register names, and the way in which values are
 * packed on the way, leave no mark. Results live in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_DATAFLOW_H
#define TEXPROBE_JOBS_VERIFY_DATAFLOW_H

#include "jobs/verify/cases.h"

/* One thing that two kernels can disagree on: "instruction", "coordinates", "result.x". */
typedef struct {
    const char *name, *value;
} Fact;

typedef struct {
    Strings lines; /* for people: "tex.1d.v4.f32.f32 {$0, $1, $2, $3}, [texture, {x}];", "result = $0;" */
    LIST(Fact) facts;
} Dataflow;

typedef struct {
    const char *part;
    const char *expected, *found; /* NULL where that kernel has no such part */
} Mismatch;

typedef LIST(Mismatch) Mismatches;

/* `ptx` starts at the kernel's .entry. */
Dataflow dataflow_read(Arena *arena, const Case *item, const char *ptx);
/* NULL if there is no such fact. */
const char *dataflow_fact(const Dataflow *dataflow, const char *name);
Mismatches dataflow_compare(Arena *arena, const Dataflow *expected, const Dataflow *found);

#endif
