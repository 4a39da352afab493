/* How the catalog's names, types and values are spelled in Julia. Strings live in the arena. */
#ifndef TEXPROBE_EMIT_JULIA_SYNTAX_H
#define TEXPROBE_EMIT_JULIA_SYNTAX_H

#include "catalog/catalog.h"

/* Julia's keywords, and the names that generated code uses; for binding_name. */
extern const char julia_reserved[];

const char *julia_name(Arena *arena, const char *name);
/* A string literal, quotes included. */
const char *julia_string(Arena *arena, const char *string);
/* "UInt8", "Float32": the type that holds a register's bits. */
const char *julia_register_type(Machine machine);
/* "Int8", "NTuple{4,Float32}". An address is a UInt64. */
const char *julia_type(Arena *arena, Type type);
/* What an argument of the type may be: "Real", "NTuple{2,Integer}". */
const char *julia_accepted_type(Arena *arena, Type type);
/* A Value as an input of an @asm function, which takes any number. Output N is the variable rN. */
const char *julia_input(Arena *arena, const Wrapper *wrapper, const Value *value);
/* A value of the type, from its fields. */
const char *julia_value(Arena *arena, const Wrapper *wrapper, Type type, Values fields);

#endif
