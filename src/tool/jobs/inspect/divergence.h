/* A file that asks which compiler reads it, or which release of nvcc, may show clang other code than nvcc. */
#ifndef TEXPROBE_JOBS_INSPECT_DIVERGENCE_H
#define TEXPROBE_JOBS_INSPECT_DIVERGENCE_H

#include "util/place.h"

typedef struct {
    Strings macros; /* each once, in the order of their first uses */
    Place place;    /* of the first */
} Divergence;

/* The uses, outside comments and strings, of macros that the two compilers define differently. `source` is
 * the text of the file at `path`, and `headers` are the user's own. Results live in the arena. */
Divergence find_divergence(Arena *arena, const char *path, const char *source, Strings headers);
/* Lines that give each of `macros` the definition that it has in `definitions`, which is what a preprocessor
 * prints with -dM, or else take it away. */
const char *redefine_macros(Arena *arena, Strings macros, const char *definitions);

#endif
