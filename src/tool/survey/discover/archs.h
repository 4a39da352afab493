/* Which GPUs there are, and for which of them a probe file reads differently. Only the preprocessor can say:
 * a file may test __CUDA_ARCH__ in any way, behind any macro, in any header. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_DISCOVER_ARCHS_H
#define TEXPROBE_SURVEY_DISCOVER_ARCHS_H

#include "survey/discover/discover.h"

/* GPUs for which a probe file, with the headers that are not the system's, preprocesses to the same text. */
typedef struct {
    Strings archs;
    const char *arch; /* the one to compile for: the nearest to the toolchain's */
    const char *text; /* "" if it does not preprocess */
} Reading;

typedef LIST(Reading) Readings;

/* Every GPU that clang compiles for, from OLDEST_ARCH on, in order. */
bool archs_list(Arena *arena, const Toolchain *toolchain, Strings *archs, Error *error);
/* The first of the readings is the one for the toolchain's GPU. */
bool archs_read(Arena *arena, const Toolchain *toolchain, Strings archs, const char *path, Readings *readings,
                Error *error);

#endif
