/* A file that asks which compiler reads it, or which release of nvcc, may show clang other code than nvcc. */
#ifndef TEXPROBE_JOBS_INSPECT_DIVERGENCE_H
#define TEXPROBE_JOBS_INSPECT_DIVERGENCE_H

#include "util/place.h"

typedef struct {
    const char *macro; /* NULL if there is none */
    Place place;
} Divergence;

/* The first use, outside comments and strings, of a macro that the two compilers define differently. `source`
 * is the text of the file at `path`, and `headers` are the user's own. It lives in the arena. */
Divergence find_divergence(Arena *arena, const char *path, const char *source, Strings headers);

#endif
