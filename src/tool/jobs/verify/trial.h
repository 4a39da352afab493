/* Runs a wrapper and its source on the same arguments (run/execute.h), in each context, and compares what
 * they leave in memory and what they do on the way. Results live in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_TRIAL_H
#define TEXPROBE_JOBS_VERIFY_TRIAL_H

#include "jobs/verify/dataflow.h"
#include "jobs/verify/languages.h"

typedef struct {
    Context context;
    Language language;     /* of the wrapper */
    const char *arguments; /* "x = 0x5, y = 0x3" */
    Mismatch mismatch;
    Strings expected, found; /* the instructions that each side ran, but for plain arithmetic */
} Difference;

typedef enum { TRIALS_AGREE, TRIALS_DIFFER, TRIALS_INCONCLUSIVE } Outcome;

/* `kernels` has the case for each context but CONTEXT_ALONE. Where they have no source, the function in PTX,
 * which is what the catalog says, stands in for it. */
Outcome trial_user_wrapper(Arena *arena, const Case *const *kernels, Functions *functions,
                           Difference *difference);
/* A texture or surface instruction faults on a bad handle, so it may not run where the call does not. The
 * case has CONTEXT_GUARD. */
Outcome trial_guard(Arena *arena, const Case *item, Difference *difference);

#endif
