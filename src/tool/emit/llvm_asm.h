/* A step as LLVM's inline asm, for the outputs that reach the GPU through LLVM: its own, Julia's and
 * numba-cuda's. Results live in the arena. */
#ifndef TEXPROBE_EMIT_LLVM_ASM_H
#define TEXPROBE_EMIT_LLVM_ASM_H

#include "catalog/catalog.h"

typedef struct {
    const char *text, *constraints;
    bool is_volatile;
    bool is_pure;       /* its results depend on its inputs alone */
    bool is_convergent; /* it may work across threads */
} LlvmAsm;

/* One of the step's instructions. Immediates are written into the text, and are no operands. */
LlvmAsm llvm_asm(Arena *arena, const Step *step, const Instruction *instruction);
/* What tells it from any other: the instruction's id, and its immediates. */
const char *llvm_asm_key(Arena *arena, const Step *step, const Instruction *instruction);
/* A string literal, quotes included. */
const char *llvm_string(Arena *arena, const char *string);
Strings llvm_output_types(Arena *arena, const Instruction *instruction);
/* One type alone, several as a struct, none as void. */
const char *llvm_aggregate(Arena *arena, Strings types);
/* The inputs that are not immediates. */
Values step_registers(Arena *arena, const Step *step);

/* How many of the step's instructions the selector chooses between: 1 if they are all the same. */
size_t step_choice_count(const Step *step);
unsigned step_output_count(const Step *step);
/* Whether it is one texture or surface instruction, and so has that instruction's name. */
bool instruction_is_single(const Instruction *instruction);

#endif
