/* A user's functions as nvcc sees them. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_NVCC_SOURCE_H
#define TEXPROBE_SURVEY_NVCC_SOURCE_H

#include "survey/discover/discover.h"

/* What a file for nvcc needs before it can call a probe file's functions, or spell a wrapper's types. */
typedef struct {
    const char *line; /* its first */
    Strings flags;
} Preamble;

/* `directory` is a scratch folder, in which that file must lie, and `name` is new there. With no `path`, the
 * preamble is for the toolkit's own functions. */
bool preamble_make(Arena *arena, const char *directory, const char *name, const char *path,
                   Preamble *preamble, Error *error);
/* "::blend((Mode)a0, a1)": the call, in a user's own source, that the wrapper stands for. */
const char *source_call(Arena *arena, const Wrapper *wrapper, Strings arguments);

#endif
