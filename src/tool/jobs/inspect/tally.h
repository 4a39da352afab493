/* Counts the uses that a function makes, in IR, PTX or machine code. Results live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_TALLY_H
#define TEXPROBE_JOBS_INSPECT_TALLY_H

#include "jobs/inspect/report.h"

#include <llvm-c/Types.h>

typedef struct {
    LLVMValueRef call; /* in IR; it is the one part that does not outlast a change to the module */
    UseKind kind;
    const char *name;                   /* the intrinsic, the opcode or the demangled function */
    const char *template, *constraints; /* of an asm; else "" */
    bool is_fetch;
    Place place; /* in the function's own body, whatever was inlined into it. Zeros if unknown. */
} Use;

typedef LIST(Use) Uses;

Use plain_use(UseKind kind, const char *name, Place place);
/* Sorted by their first lines. */
Tallies tally_uses(Arena *arena, Uses uses);

#endif
