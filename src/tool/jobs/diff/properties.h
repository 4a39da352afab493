/* How one wrapper differs from another of the same name. Results live in the arena. */
#ifndef TEXPROBE_JOBS_DIFF_PROPERTIES_H
#define TEXPROBE_JOBS_DIFF_PROPERTIES_H

#include "catalog/catalog.h"

typedef struct {
    const char *property; /* "signature", "instruction", "operands", ... */
    const char *old, *new;
} Difference;

typedef LIST(Difference) Differences;

/* Each change is named once: a renamed parameter is a new signature, and not new operands as well. */
Differences wrapper_differences(Arena *arena, const Wrapper *old, const Wrapper *new);

#endif
