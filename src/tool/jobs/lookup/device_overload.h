/* Picks the overloads of a device function that fit a call. An argument may be a type, a declaration, a
 * literal or a cast, which all give its type; any other expression fits every parameter. */
#ifndef TEXPROBE_JOBS_LOOKUP_DEVICE_OVERLOAD_H
#define TEXPROBE_JOBS_LOOKUP_DEVICE_OVERLOAD_H

#include "jobs/lookup/call.h"
#include "survey/device/declarations.h"

/* Those of `overloads` that fit best: several if the call does not tell them apart, none if none fits. The
 * list lives in the arena. */
DeviceFunctions best_overloads(Arena *arena, const Declarations *declarations, DeviceFunctions overloads,
                               const Query *query);

#endif
