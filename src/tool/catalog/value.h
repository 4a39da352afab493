/* Values: converting them, comparing them, and their text, such as "zext.i16(val.x)", "$2" or "i32:0x1". */
#ifndef TEXPROBE_CATALOG_VALUE_H
#define TEXPROBE_CATALOG_VALUE_H

#include "catalog/catalog.h"

/* LLVM's names for the casts, and "nonzero". */
extern const char *const conversion_names[CONVERT_COUNT];

Value value_constant(Machine machine, uint64_t bits);
/* A field of a parameter, with no conversions. */
Value value_parameter(const Wrapper *wrapper, unsigned parameter, unsigned field);
/* The constant's bits, extended by their sign. */
int64_t value_signed(const Value *constant);
/* The type after the conversions. */
Machine value_machine(const Value *value);
bool value_equal(const Value *a, const Value *b);
bool values_equal(Values a, Values b);
/* Whether the two, which have the same parameters, return and store the same values in the same order. */
bool wrapper_has_same_outcome(const Wrapper *a, const Wrapper *b);

/* Adds a conversion, and simplifies: integer constants fold, and conversions that undo each other vanish.
 * Returns false if the conversion does not apply to the type, or if there are too many. */
bool value_convert(Value *value, ConversionKind kind, Machine to);

/* A constant as PTX spells it: an integer in decimal, and a float by its bits. */
const char *value_immediate(Arena *arena, const Value *constant);
/* Where it comes from, without the conversions: "dPdx.x", "$2". The result lives in the arena. */
const char *value_source_text(Arena *arena, const Wrapper *wrapper, const Value *value);
const char *value_text(Arena *arena, const Wrapper *wrapper, const Value *value);
/* The reverse of value_text, given the wrapper's parameters and the steps that come before the value. */
bool value_parse(const Wrapper *wrapper, const char *text, Value *value);

#endif
