/* In an asm with operands nvcc lets "%laneid" stand for "%%laneid", and much code relies on that. clang
 * refuses it. */
#ifndef TEXPROBE_SURVEY_PERCENT_H
#define TEXPROBE_SURVEY_PERCENT_H

#include "util/text.h"

/* A copy of preprocessed source, in the arena, in which each such percent sign is doubled. */
Text percents_doubled(Arena *arena, const char *source);

#endif
