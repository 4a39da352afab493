/* Turns one inline asm, as a compiler wrote it, into a step of a wrapper. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_SCAN_STEP_H
#define TEXPROBE_SURVEY_SCAN_STEP_H

#include "catalog/catalog.h"
#include "toolchain/llvm/module.h"

/* The template, constraints and flags of an inline-asm value. */
bool asm_read(Arena *arena, LLVMValueRef inline_asm, Instruction *instruction, Error *error);

/* Fits each input to its register, and puts a texture or surface instruction into its one spelling, with its
 * operands numbered in the order in which they stand. output_order[i] is set to the new number of output i.
 *
 * It also mends what clang's headers get wrong: any texture or surface instruction is volatile, and the bits
 * above a stored byte are zeros, as they are for nvcc. */
bool step_make(Arena *arena, Instruction instruction, Values inputs, Step *step, unsigned *output_order,
               Error *error);

/* Converts between a value's own type and its register's, as asm operands are converted. */
bool value_fit(Value *value, Machine to);

#endif
