/* Names for LLVM's instructions, which its C interface has only as numbers. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_INSTRUCTION_H
#define TEXPROBE_TOOLCHAIN_LLVM_INSTRUCTION_H

#include "util/text.h"

#include <llvm-c/Core.h>

/* "fmul", "atomicrmw fadd", "load invariant". NULL for a call, and for an instruction that only moves values
 * or control about. It lives in the arena. */
const char *instruction_name(Arena *arena, LLVMValueRef instruction);
/* Whether it is an atomic, a fence, or a load or store that is volatile or invariant. */
bool is_special_access(LLVMValueRef instruction);
/* Whether an intrinsic only informs the optimiser, as llvm.lifetime.start does. */
bool is_annotation(const char *intrinsic);

#endif
