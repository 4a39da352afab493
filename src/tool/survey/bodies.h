/* A user's function may have another body for each GPU, or none. Each body is scanned as a call of its own,
 * and here those calls become one wrapper again. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_BODIES_H
#define TEXPROBE_SURVEY_BODIES_H

#include "survey/discover/discover.h"

/* The first call that has no failure gives the signature. A body that cannot stand beside it gets a failure.
 * `all` is every GPU, in order. Returns false if no call is left. */
bool bodies_join(Arena *arena, CallPointers calls, Strings all, Wrapper *wrapper);

#endif
