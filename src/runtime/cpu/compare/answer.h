/* Runs trials through libtexprobe's public functions, with or without on_cpu. */
#ifndef TEXPROBE_COMPARE_ANSWER_H
#define TEXPROBE_COMPARE_ANSWER_H

#include "trial.h"

/* Each wait for a GPU that other programs use takes milliseconds. So this many trials share one. */
enum { BUNCH = 128 };

/* An answer for each call of a trial. A store returns nothing, so what the surface holds after the last is
 * folded into the answers. */
typedef struct Outcome {
    Answer *answers;
    char *refusal; /* in their place: why the texture could not be created */
} Outcome;

/* Memory that a thread keeps from one bunch to the next. It starts as zeros, and the thread frees `bytes`. */
typedef struct Workspace {
    char *bytes;
    size_t capacity;
} Workspace;

/* Takes at most BUNCH trials. `gpu` may be NULL. The caller frees the members of the outcomes, also after a
 * failure, of which tp_last_error says why. */
tp_status answer_trials(Workspace *workspace, const Trial *trials, size_t count, Outcome *cpu, Outcome *gpu);

#endif
