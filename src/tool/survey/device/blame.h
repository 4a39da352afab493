/* Reads a compiler's errors, and gives each to the function whose probe caused it. Reasons live in the arena.
 */
#ifndef TEXPROBE_SURVEY_DEVICE_BLAME_H
#define TEXPROBE_SURVEY_DEVICE_BLAME_H

#include "util/text.h"

/* A probe's name and its #line are this, and then the index of its function. */
#define PROBE_PREFIX "texprobe_"

/* `failures` has a reason or NULL for each function. Both fill it in, and return whether they added one. */
bool blame_compile_errors(Arena *arena, Strings failures, const char *errors);
bool blame_ptxas_errors(Arena *arena, Strings failures, const char *ptx, const char *errors);

#endif
