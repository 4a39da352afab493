/* How the catalog is spelled in C, for every emitter that writes C or C++. Strings live in the arena. */
#ifndef TEXPROBE_EMIT_C_SYNTAX_H
#define TEXPROBE_EMIT_C_SYNTAX_H

#include "catalog/catalog.h"

/* "float x", or "tp_bool *resident" */
const char *c_declaration(Arena *arena, const char *type, const char *name);
/* "float4 tp_tex1D_float4(tp_handle texture, float x)" */
const char *c_signature(Arena *arena, const Wrapper *wrapper);
/* "texture, x" */
const char *c_arguments(Arena *arena, const Wrapper *wrapper);
/* "TP_BOUNDARY_ZERO" for "cudaBoundaryModeZero" */
const char *c_enumerator(Arena *arena, const char *name);
/* A value of an integer parameter: by its name, if the parameter is an enum's. */
const char *c_argument(Arena *arena, const Catalog *catalog, const Parameter *parameter, int64_t value);
const char *c_integer(Arena *arena, int64_t value);
/* What follows the #if round a wrapper that some GPUs lack; NULL if all have it. */
const char *c_arch_condition(Arena *arena, const Wrapper *wrapper);
/* A Value as an expression of the C type `wanted`, or of any type of its width if that is NULL. Output N is
 * the variable rN. */
const char *c_value(Arena *arena, const Wrapper *wrapper, const Value *value, const char *wanted);
/* The same, for a value whose source is the expression `source`, of the C type `type`. */
const char *c_converted(Arena *arena, const char *source, const char *type, const Value *value,
                        const char *wanted);
/* Makes any text safe inside a one-line comment of either kind. */
const char *c_comment(Arena *arena, const char *text);

#endif
