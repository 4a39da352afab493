/* What a function calls: nvvm intrinsics, inline asm and other functions. Results live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_USES_H
#define TEXPROBE_JOBS_INSPECT_USES_H

#include "jobs/inspect/tally.h"
#include "toolchain/llvm/module.h"

/* In the order of the code. */
Uses find_uses(Arena *arena, LLVMValueRef function);
/* The place of an instruction, then that of the call that it was inlined through, and so on. */
typedef LIST(Place) Places;
Places inlined_places(Arena *arena, LLVMValueRef instruction);

bool is_kernel(LLVMValueRef function);
/* Where it is defined. Zeros if unknown. */
Place function_place(Arena *arena, LLVMValueRef function);
/* Its calls of libdevice, which must not be linked yet. */
Uses find_libdevice_uses(Arena *arena, LLVMValueRef function);
FunctionReport describe_function(Arena *arena, LLVMValueRef function);

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FOR_EACH_DEFINITION(name, module)                                                                    \
    for (LLVMValueRef name = LLVMGetFirstFunction(module); name; name = LLVMGetNextFunction(name))           \
        if (!LLVMIsDeclaration(name))
// NOLINTEND(bugprone-macro-parentheses)

#endif
