/* Asks ptxas what each instruction needs: which GPUs, and which version of PTX. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_REQUIREMENTS_H
#define TEXPROBE_SURVEY_REQUIREMENTS_H

#include "survey/discover/discover.h"

/* Sets the `archs` of each call that has no failure to those of its `archs` for which ptxas takes all its
 * asm, or gives it ptxas's words as a failure if there is none. Sets each instruction's min_arch and
 * ptx_version. `all` is every GPU, in order. If the toolkit has no ptxas, nothing changes. */
bool requirements_ask(Arena *arena, const Toolchain *toolchain, Strings all, CallPointers calls,
                      Error *error);

#endif
