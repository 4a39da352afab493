/* Wrappers of one function often run the same instructions and differ only in their conversions. One of them
 * can then be written as a call of another: tex2D<char2> is tex2D<int4>, narrowed. A header written so has a
 * quarter of the asm statements, and every file that includes it compiles sooner. */
#ifndef TEXPROBE_EMIT_SIBLING_H
#define TEXPROBE_EMIT_SIBLING_H

#include "catalog/catalog.h"

typedef struct {
    const Wrapper *sibling; /* NULL if the wrapper needs asm of its own */
    Values *arguments; /* each field of each of the sibling's parameters, from the wrapper's parameters */
    Values results;    /* each field of the wrapper's result; from the fields of the sibling's */
} SiblingCall;

/* Says how to write each of the `count` wrappers of a group. No wrapper that is called calls another. The
 * result lives in the arena. */
SiblingCall *sibling_calls(Arena *arena, const Wrapper *group, size_t count);

#endif
