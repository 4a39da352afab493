/* Compares the wrappers, as nvcc compiles their header, with nvcc's own builtins and with the catalog.
 * Everything lives in the arena, except where a function says otherwise. */
#ifndef TEXPROBE_JOBS_VERIFY_VERIFY_H
#define TEXPROBE_JOBS_VERIFY_VERIFY_H

#include "jobs/verify/dataflow.h"
#include "toolchain/clang.h"

#include <jansson.h>

typedef enum {
    VERDICT_IDENTICAL,   /* the same instruction, operands and machine code as the builtin */
    VERDICT_ASSEMBLED,   /* there is no builtin; ptxas accepts it, and it does what the catalog says */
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
    Evidence evidence; /* for CAUSE_DIFFERS_FROM_BUILTIN */
} Finding;

typedef struct {
    size_t case_count, counts[VERDICT_COUNT];
    LIST(Finding) findings;
    Strings unavailable; /* the wrappers' names */
} Report;

/* Checks the headers under `include`; or, if that is NULL, those that the catalog gives. Returns false only
 * if the check cannot be made. */
bool verify(Arena *arena, Toolchain *toolchain, const Catalog *catalog, const char *include, Report *report,
            Error *error);

/* As docs/upgrading.md describes it. The caller owns the reference. */
json_t *report_to_json(const Report *report, const Toolchain *toolchain);

#endif
