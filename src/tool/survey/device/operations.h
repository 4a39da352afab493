/* What clang makes of a call in LLVM IR, which is what a binding for another language has to write. Results
 * live in the arena. */
#ifndef TEXPROBE_SURVEY_DEVICE_OPERATIONS_H
#define TEXPROBE_SURVEY_DEVICE_OPERATIONS_H

#include "util/error.h"

typedef enum {
    OPERATION_INTRINSIC, /* NVIDIA's or LLVM's own */
    OPERATION_ASM,
    OPERATION_LIBDEVICE,
    OPERATION_CALL,        /* of any other function */
    OPERATION_INSTRUCTION, /* "atomicrmw", "fmul" */
    OPERATION_KIND_COUNT,
} OperationKind;

typedef struct {
    OperationKind kind;
    const char *name;                   /* the function, the asm's opcode, or the instruction */
    const char *template, *constraints; /* of an asm; else NULL */
    bool is_volatile;
    Strings constants; /* "operand 3 = 31" */
} Operation;

typedef LIST(Operation) Operations;

extern const char *const operation_kind_names[OPERATION_KIND_COUNT];

/* Fills operations[i] for the function symbols.items[i] of the module, if it has that. Instructions that only
 * move values about, such as extractvalue, are left out. */
bool operations_read(Arena *arena, const char *ir, Strings symbols, Operations *operations, Error *error);
/* The lines of a module that stands alone: the function `symbol` as `name`, after the types, declarations and
 * globals that it needs. */
Strings ir_excerpt(Arena *arena, const char *ir, const char *symbol, const char *name);

#endif
