/* What the Julia and Python bindings agree on. Results live in the arena. */
#ifndef TEXPROBE_EMIT_BINDING_H
#define TEXPROBE_EMIT_BINDING_H

#include "catalog/catalog.h"

/* Adds an underscore to a name that is one of `reserved`, which are each between spaces, or that is one of
 * them and underscores, so that no two names become one. */
const char *binding_name(Arena *arena, const char *name, const char *reserved);

/* A string literal as Python reads it, quotes included. */
const char *binding_string(Arena *arena, const char *string);

/* Whether the wrapper only writes through the parameter. It is then no argument, and its value is returned
 * after the result. */
bool binding_returns(const Wrapper *wrapper, const Parameter *parameter);
/* Whether the parameter, and every argument after it, has a default. */
bool binding_has_default(const Wrapper *wrapper, const Parameter *parameter);

/* The values of all enums, named as in C without its prefix: BOUNDARY_ZERO. Leaves out a name that a function
 * has. */
Enumeration binding_constants(Arena *arena, const Catalog *catalog, const char *reserved);

#endif
