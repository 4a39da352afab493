/* What LLVM's intrinsics, loads, stores and atomics come to in PTX, found by sending them through its back
 * end. Results live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_INTRINSIC_H
#define TEXPROBE_TOOLCHAIN_LLVM_INTRINSIC_H

#include "catalog/catalog.h"
#include "toolchain/llvm/module.h"
#include "util/name_set.h"

/* The inline asm that does what `call` does. Its inputs are the call's arguments, each widened to a register,
 * except those for which intrinsic_bakes_in holds. */
bool intrinsic_to_asm(Arena *arena, LLVMValueRef call, Instruction *instruction, Error *error);
/* The same for any one instruction of LLVM's, with `offset` bytes added to the address that it accesses. The
 * back end runs in a process of its own, and only once for operations that `known` shows to be alike. */
bool operation_to_asm(Arena *arena, NameSet *known, LLVMValueRef operation, int64_t offset,
                      Instruction *instruction, Error *error);
/* Whether an operand is a constant that becomes part of the instruction. */
bool intrinsic_bakes_in(LLVMValueRef operation, unsigned operand);
/* A call's arguments, or all the operands of another instruction. */
unsigned operation_input_count(LLVMValueRef operation);
/* Which operand of a load, a store or an atomic is its address; -1 for any other instruction. */
int operation_address(LLVMValueRef operation);

/* Lowers every texture and surface intrinsic that LLVM has, and records on each of the catalog's instructions
 * the one that has the same opcode, operands and results. */
bool intrinsics_match(Arena *arena, Catalog *catalog, Error *error);

#endif
