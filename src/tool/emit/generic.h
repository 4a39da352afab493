/* Whether wrappers that differ in their element type can be one function, in a language that has templates or
 * generics. */
#ifndef TEXPROBE_EMIT_GENERIC_H
#define TEXPROBE_EMIT_GENERIC_H

#include "catalog/catalog.h"

/* For the result and then for each parameter, whether its type is the element type. NULL if the `count`
 * wrappers' types differ in any other way. The result lives in the arena. */
bool *generic_positions(Arena *arena, const Wrapper *group, size_t count);
/* The one whose result has the most fields, so that its comment describes them all. */
const Wrapper *generic_widest(const Wrapper *group, size_t count);

#endif
