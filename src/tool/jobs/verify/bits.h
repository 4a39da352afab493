/* The contents of a register, followed bit by bit. Two compilers pack, shift and extend the same value in
 * different ways, and all of them come to the same Bits. Names and text live in the arena of the Symbols. */
#ifndef TEXPROBE_JOBS_VERIFY_BITS_H
#define TEXPROBE_JOBS_VERIFY_BITS_H

#include "util/text.h"

#include <stdint.h>

enum { REGISTER_BITS = 64 };

/* 0, 1, or one bit of a symbol. `bit ^ 1` is its complement in each case. */
typedef uint32_t Bit;

typedef struct {
    Bit at[REGISTER_BITS];
} Bits;

/* A value whose bits are not known: an argument, a result, or some arithmetic. */
typedef struct {
    const char *name;
    unsigned width;
    bool is_conversion;
} Symbol;

typedef struct {
    Arena *arena;
    LIST(Symbol) known;
} Symbols;

Bits bits_constant(uint64_t value);
/* One name is one symbol. */
Bits bits_symbol(Symbols *symbols, const char *name, unsigned width);
/* A conversion to or from floating point. Compilers spell those freely, so only its source is kept. */
Bits bits_converted(Symbols *symbols, const Bits *source);
/* One bit that says whether any is set. */
Bit bits_nonzero(Symbols *symbols, const Bits *bits);

bool bits_is_constant(const Bits *bits, uint64_t *value);
/* `count` bits from `first` on, extended by their sign or by zeros. */
Bits bits_field(const Bits *bits, uint64_t first, uint64_t count, bool is_signed);
/* Overwrites `count` bits from `first` on with the lowest of `field`. */
void bits_insert(Bits *bits, uint64_t first, uint64_t count, const Bits *field);

/* "dPdx.y", "$0[15:0]", "0x1", or the parts from the highest down: "(sign*8 val.x)". Leading zeros are left
 * out. */
const char *bits_text(const Symbols *symbols, const Bits *bits);

#endif
