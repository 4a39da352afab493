/* Whether one piece of code for a function means what another does, found by running both. Strings live in
 * the arena. */
#ifndef TEXPROBE_JOBS_AUDIT_VERDICT_H
#define TEXPROBE_JOBS_AUDIT_VERDICT_H

#include "survey/device/lowering.h"

/* The most harmful first. */
typedef enum {
    HARM_VALUES,
    HARM_EFFECTS,
    HARM_PRECISION,
    HARM_MISSING,
    HARM_SPEED,
    HARM_UNCHECKED, /* the emulator finished no run of both */
    HARM_NONE,
} Harm;

extern const char *const harm_names[HARM_NONE];

typedef struct {
    Harm harm;
    const char *cause;   /* in words that a family shares; NULL if only the example tells it */
    const char *example; /* a call, and what each compiler makes of it; or NULL */
    ProbeKind probe;     /* that shows it */
} Verdict;

typedef enum { SIDE_SUBJECT, SIDE_REFERENCE, SIDE_COUNT } Side;

/* Two compilers' code for one function, or two toolkits'. */
typedef struct {
    const DeviceFunction *function;
    const char *names[SIDE_COUNT]; /* for the verdict's words */
    const Compiled *code[SIDE_COUNT];
} Comparison;

/* The worst that it finds in the subject. Neither side may have a failure. */
Verdict judge_function(Arena *arena, const Comparison *comparison);

#endif
