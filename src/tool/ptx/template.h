/* Inline-asm templates, spelled as in C: "%3" is an operand and "%%" a percent sign. Results live in the
 * arena. */
#ifndef TEXPROBE_PTX_TEMPLATE_H
#define TEXPROBE_PTX_TEMPLATE_H

#include "ptx/instruction.h"
#include "ptx/reader.h"

/* LLVM spells an operand "$3" or "${3}", a dollar sign "$$" and a percent sign "%". */
const char *template_from_llvm(Arena *arena, const char *llvm);
const char *template_to_llvm(Arena *arena, const char *template);
/* Plain PTX, with operand N replaced by operands.items[N]. */
const char *template_fill(Arena *arena, const char *template, Strings operands);
/* The same, but the result is still a template. */
const char *template_replace(Arena *arena, const char *template, Strings operands);
/* Plain PTX, with also `unique` for each "%=", which stands for a number that no other copy of the asm has.
 */
const char *template_fill_copy(Arena *arena, const char *template, Strings operands, const char *unique);
/* Whether an instruction has an operand in brackets, and so reaches memory, a texture or a surface. */
bool template_has_address(Arena *arena, const char *template);

/* N for "%N"; else -1. */
int template_operand(const char *item);

/* Whether the template is one texture or surface instruction. A sparse fetch counts as one with the `selp`
 * that turns its predicate into 1 or 0: its PTX_RESIDENT operand is then the placeholder that `selp` sets. */
bool template_parse(Arena *arena, const char *template, PtxInstruction *instruction);
/* The reverse of template_parse. Each half that a fetch gives is then moved to itself, against a fault of
 * ptxas; template_parse passes over such moves. */
const char *template_print(Arena *arena, const PtxInstruction *instruction);
/* The opcode of each of its instructions. */
Strings template_opcodes(Arena *arena, const char *template);
/* The one that it goes by: its first fetch, or else its first texture or surface instruction, or else its
 * first. "" if it has none. */
const char *template_opcode(Arena *arena, const char *template);

#endif
