/* A call by itself shows little: a wrapper can give the right code there, and the wrong code in a kernel.
 * Each context is a kernel round the call that tempts the compiler into one kind of change.
 *
 * They all take the same arguments. `in` has a slot for each of the call's, `out` one for each result that
 * the kernel keeps, `flags` says in which rounds to call, and there are `rounds` rounds. */
#ifndef TEXPROBE_JOBS_VERIFY_CONTEXTS_H
#define TEXPROBE_JOBS_VERIFY_CONTEXTS_H

#include "jobs/verify/cases.h"

enum { SLOT_BYTES = 32 };

/* "under a condition" */
extern const char *const context_names[CONTEXT_COUNT];

/* The case's kernel in CUDA, on one line. It lives in the arena. */
const char *context_source(Arena *arena, const Catalog *catalog, const Case *item, Side side);

#endif
