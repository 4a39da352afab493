#include "jobs/verify/bits.h"

#include <inttypes.h>
#include <string.h>

/* A Bit is (symbol + 1) * SYMBOL_STEP + position * POSITION_STEP, plus 1 for the complement. */
enum { POSITION_STEP = 2, SYMBOL_STEP = POSITION_STEP * REGISTER_BITS, LONGEST_NAME = 200 };

static bool is_constant(Bit bit) {
    return bit <= 1;
}

static Symbol *symbol_of(const Symbols *symbols, Bit bit) {
    return &symbols->known.items[bit / SYMBOL_STEP - 1];
}

Bits bits_constant(uint64_t value) {
    Bits bits;
    for (unsigned i = 0; i < REGISTER_BITS; i++) bits.at[i] = value >> i & 1;
    return bits;
}

/* An expression that uses each result twice would otherwise double its name with every instruction. */
static const char *shorten(Arena *arena, const char *name) {
    if (strlen(name) <= LONGEST_NAME) return name;
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) hash = hash * 131 + (unsigned char)*at;
    return format(arena, "%.*s...%016" PRIx64, LONGEST_NAME / 2, name, hash);
}

Bits bits_symbol(Symbols *symbols, const char *name, unsigned width) {
    name = shorten(symbols->arena, name);
    unsigned index = 0;
    while (index < symbols->known.count && !equal(symbols->known.items[index].name, name)) index++;
    if (index == symbols->known.count)
        list_add(symbols->arena, &symbols->known, (Symbol){name, width, false});
    Bits bits = {0};
    for (unsigned i = 0; i < width && i < REGISTER_BITS; i++)
        bits.at[i] = (index + 1) * SYMBOL_STEP + i * POSITION_STEP;
    return bits;
}

Bits bits_converted(Symbols *symbols, const Bits *source) {
    const Symbol *origin = is_constant(source->at[0]) ? NULL : symbol_of(symbols, source->at[0]);
    const char *name = origin ? origin->name : bits_text(symbols, source);
    if (!origin || !origin->is_conversion) name = format(symbols->arena, "convert(%s)", name);
    Bits bits = bits_symbol(symbols, name, REGISTER_BITS);
    symbol_of(symbols, bits.at[0])->is_conversion = true;
    return bits;
}

Bit bits_nonzero(Symbols *symbols, const Bits *bits) {
    Bits distinct = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < REGISTER_BITS; i++) {
        if (bits->at[i] == 1) return 1;
        if (bits->at[i] && (!count || distinct.at[count - 1] != bits->at[i]))
            distinct.at[count++] = bits->at[i];
    }
    if (count <= 1) return distinct.at[0];
    return bits_symbol(symbols, format(symbols->arena, "nonzero(%s)", bits_text(symbols, &distinct)), 1)
        .at[0];
}

bool bits_is_constant(const Bits *bits, uint64_t *value) {
    *value = 0;
    for (unsigned i = 0; i < REGISTER_BITS; i++) {
        if (!is_constant(bits->at[i])) return false;
        *value |= (uint64_t)bits->at[i] << i;
    }
    return true;
}

Bits bits_field(const Bits *bits, uint64_t first, uint64_t count, bool is_signed) {
    Bits field;
    Bit fill = 0;
    for (unsigned i = 0; i < REGISTER_BITS; i++) {
        field.at[i] = i < count && first < REGISTER_BITS - i ? bits->at[first + i] : fill;
        if (is_signed) fill = field.at[i];
    }
    return field;
}

void bits_insert(Bits *bits, uint64_t first, uint64_t count, const Bits *field) {
    for (unsigned i = 0; i < count && first < REGISTER_BITS - i; i++) bits->at[first + i] = field->at[i];
}

/* The text of the longest run of related bits that starts at `*next`, which it moves past them. */
static const char *run_text(const Symbols *symbols, const Bits *bits, unsigned *next, unsigned end) {
    Arena *arena = symbols->arena;
    unsigned first = *next, count = 0;
    const Bit *run = &bits->at[first];
    if (is_constant(*run)) {
        uint64_t value = 0;
        for (; *next < end && is_constant(run[count]); ++*next, count++)
            value |= (uint64_t)run[count] << count;
        return format(arena, "0x%" PRIx64 "*%u", value, count);
    }
    for (; first && *next < end && run[count] == run[-1]; ++*next) count++;
    if (count) return format(arena, "sign*%u", count);

    unsigned low = *run % SYMBOL_STEP / POSITION_STEP;
    for (; *next < end && low + count < REGISTER_BITS && run[count] == *run + count * POSITION_STEP; ++*next)
        count++;
    const Symbol *symbol = symbol_of(symbols, *run);
    const char *name = format(arena, "%s%s", *run & 1 ? "~" : "", symbol->name);
    return !low && count == symbol->width ? name : format(arena, "%s[%u:%u]", name, low + count - 1, low);
}

const char *bits_text(const Symbols *symbols, const Bits *bits) {
    uint64_t value;
    if (bits_is_constant(bits, &value)) return format(symbols->arena, "0x%" PRIx64, value);
    if (!is_constant(bits->at[0]) && symbol_of(symbols, bits->at[0])->is_conversion)
        return symbol_of(symbols, bits->at[0])->name;
    unsigned end = REGISTER_BITS, next = 0;
    while (!bits->at[end - 1]) end--;
    const char *text = run_text(symbols, bits, &next, end);
    if (next == end) return text;
    while (next < end) text = format(symbols->arena, "%s %s", run_text(symbols, bits, &next, end), text);
    return format(symbols->arena, "(%s)", text);
}
