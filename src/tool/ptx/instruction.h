/* One PTX texture or surface instruction as a struct: parse, print. Strings live in the arena. */
#ifndef TEXPROBE_PTX_INSTRUCTION_H
#define TEXPROBE_PTX_INSTRUCTION_H

#include "util/error.h"

/* In the order in which they stand in an instruction. */
typedef enum {
    PTX_RESULT,
    PTX_RESIDENT, /* the predicate after the results of a sparse fetch */
    PTX_HANDLE,
    PTX_SAMPLER,
    PTX_COORDINATES, /* the layer first, if there is one; three are padded to four */
    PTX_LEVEL,
    PTX_GRADIENT_X,
    PTX_GRADIENT_Y,
    PTX_OFFSET,
    PTX_COMPARE,
    PTX_VALUE, /* what a store or a reduction writes */
    PTX_ROLE_COUNT,
} PtxRole;

typedef struct {
    const char *items[4]; /* registers, "%3" placeholders or numbers */
    size_t count;         /* 0 if the instruction has no such operand */
    bool braced;
} PtxOperand;

typedef struct {
    const char *name; /* "tex", "suld" */
    bool on_surface, has_result, is_query;
} PtxOperation;

typedef struct {
    const char *name;  /* "a2d" */
    size_t dimensions; /* coordinates, not counting the layer, the sample or padding */
    bool layered, cube, multisample;
} PtxGeometry;

typedef struct {
    const char *opcode; /* with its modifiers: "tex.level.a2d.v4.f32.f32" */
    const PtxOperation *operation;
    const PtxGeometry *geometry; /* NULL for a query */
    PtxOperand operands[PTX_ROLE_COUNT];
} PtxInstruction;

/* The texture or surface operation with which `text` starts, as in "tex.2d..."; or NULL. */
const PtxOperation *ptx_operation(const char *text);
/* Whether that operation reads texels. */
bool ptx_is_fetch(const char *text);
bool ptx_has_modifier(const char *opcode, const char *modifier);
/* Whether it reads the flag that an opcode with .cc has set. */
bool ptx_reads_carry(const char *opcode);
/* "coordinates", "gradient_x" */
const char *ptx_role_name(PtxRole role);

/* Parses one statement. The semicolon is optional. */
bool ptx_parse(Arena *arena, const char *statement, PtxInstruction *instruction, Error *error);
/* Prints it on one line, with its semicolon. */
const char *ptx_print(Arena *arena, const PtxInstruction *instruction);

#endif
