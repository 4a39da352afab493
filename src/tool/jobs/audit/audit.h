/* Takes the toolkit's device functions through clang and nvcc, and reports where their meanings differ. nvcc
 * is the reference. Results live in the arena. */
#ifndef TEXPROBE_JOBS_AUDIT_AUDIT_H
#define TEXPROBE_JOBS_AUDIT_AUDIT_H

#include "jobs/audit/verdict.h"

#include <jansson.h>

/* A family: the overloads that differ in the same way. */
typedef struct {
    Harm harm;
    const char *cause; /* NULL if only the example tells it */
    DeviceFunctions functions;
    const char *example;    /* for the first of them; or NULL */
    const char *reproducer; /* a .cu file with the first of them */
} Finding;

/* The overloads that have no answer, for one reason. */
typedef struct {
    const char *reason;
    DeviceFunctions functions;
} Omission;

typedef struct {
    const char *toolkit, *clang, *arch;
    size_t declared, answered, agreeing;
    LIST(Finding) findings; /* the most harmful first */
    LIST(Omission) omissions;
} Audit;

/* `pattern` picks functions by name, and is NULL for all. */
bool audit_run(Arena *arena, const Settings *settings, const char *pattern, Audit *audit, Error *error);
/* Whether a finding is about values, effects or precision. */
bool audit_found_other_meaning(const Audit *audit);
/* The caller owns the reference. */
json_t *audit_to_json(Arena *arena, const Audit *audit);

#endif
