/* The one reader of PTX text: a whole module as a compiler wrote it, or a few statements of inline asm.
 *
 * It knows PTX's punctuation and no instruction, so it reads any version, and it never fails: what ptxas
 * would refuse comes out as statements that mean nothing. instruction.h gives the operands of texture and
 * surface instructions their roles. Everything lives in the arena. */
#ifndef TEXPROBE_PTX_READER_H
#define TEXPROBE_PTX_READER_H

#include "util/place.h"

typedef enum {
    PTX_INSTRUCTION,
    PTX_DIRECTIVE, /* .reg, .local, .pragma. A .loc is no statement: see `place` */
    PTX_LABEL,
    PTX_BLOCK_START, /* names that are declared from here to the block's end hide those outside it */
    PTX_BLOCK_END,
} PtxStatementKind;

/* A .loc, with the calls through which the compiler says that it was inlined. */
typedef struct PtxPlace {
    Place place;                       /* its file is NULL if the module has no such .file */
    unsigned file_number;              /* as .file gives it */
    const struct PtxPlace *inlined_at; /* NULL in the function's own code */
} PtxPlace;

typedef struct {
    PtxStatementKind kind;
    const char *guard;     /* the predicate of "@%p1" or "@!%p1"; NULL if the statement always runs */
    bool is_negated;       /* the guard has a "!" */
    const char *opcode;    /* "ld.global.f32", ".reg", or a label's name; "" for a brace */
    Strings operands;      /* split at the outermost commas: "%r1|%p1", "{%r1, %r2}", "[%rd1+4]" */
    const char *text;      /* from the opcode on, on one line, without comments and the semicolon */
    size_t offset;         /* where it starts in the text that was read */
    bool is_inline_asm;    /* it stands between the comments with which compilers mark that */
    const PtxPlace *place; /* the last .loc before it in its function; or NULL */
} PtxStatement;

typedef LIST(PtxStatement) PtxStatements;

/* One name of a declaration such as ".reg .v4 .f32 %a, %b<3>" or ".param .align 4 .b8 name[20]". */
typedef struct {
    const char *space, *type, *name; /* "reg", "f32", "%b" */
    unsigned lanes;                  /* 4 for .v4; else 1 */
    size_t run;                      /* 3 for %b<3>, which declares %b0 to %b2; else 0 */
    size_t length;                   /* 20 for name[20]; else 0 */
} PtxVariable;

typedef LIST(PtxVariable) PtxVariables;

typedef struct {
    const char *name;
    bool is_kernel, is_defined;
    PtxVariables results, parameters;
    PtxStatements statements; /* without the braces of the body itself */
    size_t start, end;        /* of its text, from its first directive to past its last brace */
} PtxFunction;

typedef struct {
    const char *version, *target; /* "8.4", "sm_90"; NULL if the module does not say */
    LIST(PtxFunction) functions;  /* a function that is declared and then defined is here twice */
    PtxVariables variables;
} PtxModule;

PtxModule ptx_read_module(Arena *arena, const char *text);
/* Reads the inside of a function, or of an asm. The last semicolon is optional. */
PtxStatements ptx_read_statements(Arena *arena, const char *code);
/* The definition of that name; or NULL. */
const PtxFunction *ptx_function(const PtxModule *module, const char *name);

/* What a directive declares; nothing, if it is no declaration. */
PtxVariables ptx_variables(Arena *arena, const char *directive);
/* The registers, names and numbers in an operand: "%rd1" and "-4" for "[%rd1+-4]". */
Strings ptx_operand_words(Arena *arena, const char *operand);

/* The text of each instruction and directive, with its guard. */
Strings ptx_statements(Arena *arena, const char *code);

#endif
