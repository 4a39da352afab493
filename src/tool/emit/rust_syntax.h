/* How the catalog's names, types, values and asms are spelled in Rust. Strings live in the arena. */
#ifndef TEXPROBE_EMIT_RUST_SYNTAX_H
#define TEXPROBE_EMIT_RUST_SYNTAX_H

#include "catalog/catalog.h"

/* Rust's keywords, and the names that generated code uses; for binding_name. */
extern const char rust_reserved[];

const char *rust_name(Arena *arena, const char *name);
/* "u16", "f32": the type that holds a register's bits. */
const char *rust_register_type(Machine machine);
/* "i8", "[f32; 4]", "*mut [u16; 2]" */
const char *rust_type(Arena *arena, Type type);
/* A number of an integer type, with the same low bits as `value`. */
const char *rust_number(Arena *arena, Type type, int64_t value);
/* A Value as an expression of its register's type. Output N is the variable rN. */
const char *rust_input(Arena *arena, const Wrapper *wrapper, const Value *value);
/* A value of the type, from its fields. */
const char *rust_value(Arena *arena, const Wrapper *wrapper, Type type, Values fields);

/* Everything after the name of a function that is one of the step's instructions: its parameters, which are
 * step_registers, its result, and its body. */
const char *rust_asm_function(Arena *arena, const Step *step, const Instruction *instruction);
/* One alone, and any other number as a tuple. */
const char *rust_tuple(Arena *arena, Strings parts);

#endif
