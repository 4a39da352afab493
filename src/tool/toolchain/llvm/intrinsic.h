/* What nvvm intrinsics come to in PTX, found by sending them through LLVM's back end. Results live in the
 * arena. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_INTRINSIC_H
#define TEXPROBE_TOOLCHAIN_LLVM_INTRINSIC_H

#include "catalog/catalog.h"
#include "toolchain/llvm/module.h"

/* The inline asm that does what `call` does. Its inputs are the call's arguments, each widened to a register,
 * except those for which intrinsic_bakes_in holds. */
bool intrinsic_to_asm(Arena *arena, LLVMValueRef call, Instruction *instruction, Error *error);
/* Whether an argument is a constant that becomes part of the instruction. */
bool intrinsic_bakes_in(LLVMValueRef function, unsigned argument);

/* Lowers every texture and surface intrinsic that LLVM has, and records on each of the catalog's instructions
 * the one that has the same opcode, operands and results. */
bool intrinsics_match(Arena *arena, Catalog *catalog, Error *error);

#endif
