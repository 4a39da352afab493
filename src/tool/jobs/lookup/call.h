/* Reads what people type or paste to name a call, an opcode or an intrinsic. It knows no catalog, so a name
 * that it accepts need not exist. Strings live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_CALL_H
#define TEXPROBE_JOBS_LOOKUP_CALL_H

#include "util/error.h"

typedef enum { QUERY_CALL, QUERY_OPCODE, QUERY_INTRINSIC } QueryKind;

typedef struct {
    QueryKind kind;
    const char *name; /* "tex2D", "tp_tex2D_float4", "tex.2d.v4.f32.f32", "llvm.nvvm.txq.width" */
    /* Types are spelled as in wrapper names, such as "uchar", if they have such a name. Each may be NULL. */
    const char *type;         /* the template argument */
    const char *implied_type; /* what the result is declared as, or the first argument is made as */
    Strings arguments;        /* empty for "()" and "(...)" too */
    bool has_predicate;       /* the opcode's results are followed by "|p" */
} Query;

bool query_parse(Arena *arena, const char *text, Query *query, Error *error);
/* "uchar" for "const unsigned char" or "std::uint8_t". NULL if the text has no word of a type. */
const char *spell_type(Arena *arena, const char *text);
/* Each name in a line of code, with the type, arguments or operands that follow it. */
Strings query_parts(Arena *arena, const char *line);
/* The shortest text that query_parse reads as the same name, type, arguments and predicate. */
const char *query_print(Arena *arena, const Query *query);

#endif
