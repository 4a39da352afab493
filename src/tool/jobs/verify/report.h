/* What `verify` finds: a verdict for each case, and the details of those that fail. It lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_REPORT_H
#define TEXPROBE_JOBS_VERIFY_REPORT_H

#include "jobs/verify/contexts.h"
#include "jobs/verify/trial.h"

#include <jansson.h>

typedef enum {
    VERDICT_IDENTICAL,   /* the same instruction, operands and machine code as the builtin or the source */
    VERDICT_EQUIVALENT,  /* it does what its source does, in other machine code */
    VERDICT_ASSEMBLED,   /* there is no builtin or source; ptxas accepts it, and it does what the catalog says
                          */
    VERDICT_UNAVAILABLE, /* it needs a newer GPU */
    VERDICT_NVCC_FAULT,  /* the builtin differs, and its siblings and clang agree with the wrapper */
    VERDICT_FAILED,
    VERDICT_COUNT,
} Verdict;

typedef enum {
    CAUSE_WRAPPER_REJECTED,
    CAUSE_BUILTIN_REJECTED,
    CAUSE_DIFFERS_FROM_BUILTIN,
    CAUSE_DIFFERS_FROM_CATALOG,
    CAUSE_MACHINE_CODE, /* although the PTX does the same */
    CAUSE_DIFFERS_FROM_SOURCE,
    CAUSE_LIFTED, /* out of its condition */
    CAUSE_COUNT,
} Cause;

/* Siblings are the same call on the other element types, as nvcc compiles them. */
typedef struct {
    size_t siblings_with_wrapper, siblings_with_builtin;
    bool asked_clang; /* only if the wrapper and most siblings agree with the catalog */
    bool clang_with_wrapper;
} Evidence;

/* A case whose verdict is VERDICT_NVCC_FAULT or VERDICT_FAILED. */
typedef struct {
    const Case *item;
    const char *call;         /* of the builtin; NULL if there is none */
    const char *wrapper_call; /* with the same arguments */
    Verdict verdict;
    Cause cause;
    const char *rejection;    /* for the first two causes; the rest is for the others */
    Dataflow expected, found; /* the builtin's or the catalog's, and the wrapper's */
    Mismatches mismatches;
    bool same_machine_code;
    Difference difference; /* if a trial found it, which its `arguments` show */
    Evidence evidence;     /* for CAUSE_DIFFERS_FROM_BUILTIN */
} Finding;

/* A user's wrapper that was held against the catalog alone. */
typedef struct {
    const char *wrapper, *reason;
} Unchecked;

typedef struct {
    size_t case_count, counts[VERDICT_COUNT];
    LIST(Finding) findings;
    Strings unavailable; /* the wrappers' names */
    LIST(Unchecked) unchecked;
} Report;

void report_warn_of_unchecked(Arena *arena, const Report *report);

/* As docs/upgrading.md describes it. The caller owns the reference. */
json_t *report_to_json(const Report *report, const Toolchain *toolchain);

#endif
