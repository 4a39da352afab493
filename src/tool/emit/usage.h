/* The part of a wrapper's comment that tells how to call it. Every output has the same words, which come from
 * the roles of catalog/role.h. Results live in the arena. */
#ifndef TEXPROBE_EMIT_USAGE_H
#define TEXPROBE_EMIT_USAGE_H

#include "catalog/catalog.h"

typedef enum {
    USAGE_C,        /* constants start with TP_, and a pointer is an argument */
    USAGE_BINDING,  /* they do not, and one that is only written through is a result: see binding_returns */
    USAGE_MARKDOWN, /* the same, with names in backquotes */
    USAGE_NUMBERS,  /* there are no constants, and the catalog may be NULL */
} UsageStyle;

/* A line for each argument that has a role, or for neighbours that have the same: "x: in bytes, ...". Then
 * one for what is returned, and one for what the call needs. `wrapper` has its parameters' names in the
 * output's language. No line has a character that could end a comment or a string. */
Strings usage_lines(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, UsageStyle style);
/* The last of those lines alone: "Needs sm_60". NULL if it needs nothing. */
const char *usage_needs(Arena *arena, const Wrapper *wrapper);
/* Those lines, each with `before` before it. */
const char *usage_text(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, UsageStyle style,
                       const char *before);

#endif
