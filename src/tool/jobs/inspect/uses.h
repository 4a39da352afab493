/* What a function calls: nvvm intrinsics, inline asm and other functions. Results live in the arena, and
 * outlast any change to the module, except for Use.call. */
#ifndef TEXPROBE_JOBS_INSPECT_USES_H
#define TEXPROBE_JOBS_INSPECT_USES_H

#include "jobs/inspect/report.h"
#include "toolchain/llvm/module.h"

typedef struct {
    LLVMValueRef call;
    UseKind kind;
    const char *name;                   /* the intrinsic, the opcode or the demangled function */
    const char *template, *constraints; /* of an asm; else "" */
    bool is_fetch;
    Place place; /* in the function's own body, whatever was inlined into it. Zeros if unknown. */
} Use;

typedef LIST(Use) Uses;

/* In the order of the code. */
Uses find_uses(Arena *arena, LLVMValueRef function);
/* The place of an instruction, then that of the call that it was inlined through, and so on. */
typedef LIST(Place) Places;
Places inlined_places(Arena *arena, LLVMValueRef instruction);

bool is_kernel(LLVMValueRef function);
/* Where it is defined. Zeros if unknown. */
Place function_place(Arena *arena, LLVMValueRef function);
FunctionReport describe_function(Arena *arena, LLVMValueRef function);

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FOR_EACH_DEFINITION(name, module)                                                                    \
    for (LLVMValueRef name = LLVMGetFirstFunction(module); name; name = LLVMGetNextFunction(name))           \
        if (!LLVMIsDeclaration(name))
// NOLINTEND(bugprone-macro-parentheses)

#endif
