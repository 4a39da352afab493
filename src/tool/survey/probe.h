/* Instantiates a probe for each call and compiles them with clang. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_PROBE_H
#define TEXPROBE_SURVEY_PROBE_H

#include "survey/discover/discover.h"

/* Some of a unit's calls, compiled in one run. */
typedef struct {
    Unit *unit;
    Call *calls;
    size_t count;
    Strings lacking; /* the calls of CUDA's that the file makes, and clang's headers do not declare */
    Text bitcode;    /* unoptimised; it defines probe_symbol(i) for each calls[i] without a failure */
} Batch;

typedef LIST(Batch) Batches;

const char *probe_symbol(Arena *arena, size_t index);

/* A call that clang rejects gets a failure, and the rest go on; an error in a probe file itself is an error.
 * The files that clang read are added to `dependencies`. */
bool probe_compile(Arena *arena, const Toolchain *toolchain, Unit *units, size_t unit_count, Batches *batches,
                   Strings *dependencies, Error *error);

#endif
