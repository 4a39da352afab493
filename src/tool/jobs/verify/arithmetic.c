#include "jobs/verify/arithmetic.h"

#include "ptx/instruction.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

PtxType ptx_type(const char *modifier) {
    if (equal(modifier, "pred")) return (PtxType){.width = 1};
    if (starts_with(modifier, "bf")) modifier++;
    if (!*modifier || !strchr("busf", *modifier) || !isdigit((unsigned char)modifier[1])) return (PtxType){0};
    char *end;
    unsigned long width = strtoul(modifier + 1, &end, 10);
    if (equal(end, "x2")) width *= 2;
    return (PtxType){width < REGISTER_BITS ? (unsigned)width : REGISTER_BITS, *modifier == 's',
                     *modifier == 'f'};
}

PtxType opcode_type(Arena *arena, const char *opcode, unsigned back) {
    Strings modifiers = split(arena, opcode, ".");
    for (size_t i = modifiers.count; i-- > 1;) {
        PtxType type = ptx_type(modifiers.items[i]);
        if (type.width && back-- == 0) return type;
    }
    return (PtxType){0};
}

typedef struct {
    Symbols *symbols;
    const char *opcode;
    PtxType type;
    const Bits *inputs;
} Operation;

static bool copy(const Operation *operation, Bits *result) {
    *result = operation->inputs[0];
    return true;
}

static bool convert(const Operation *operation, Bits *result) {
    PtxType from = operation->type, to = opcode_type(operation->symbols->arena, operation->opcode, 1);
    Bits source = bits_field(&operation->inputs[0], 0, from.width, from.is_signed);
    *result = from.is_float || to.is_float ? bits_converted(operation->symbols, &source)
                                           : bits_field(&source, 0, to.width, to.is_signed);
    return !ptx_has_modifier(operation->opcode, "sat");
}

/* `condition ? yes : no`, if that is a single bit. */
static bool choose(Bit condition, Bit yes, Bit no, Bit *result) {
    if (yes == condition) yes = 1;
    if (no == condition) no = 0;
    if (condition <= 1 || yes == no)
        *result = condition ? yes : no;
    else
        *result = condition ^ no;
    return condition <= 1 || yes == no || (yes <= 1 && no <= 1);
}

static bool logic(const Operation *operation, Bits *result) {
    bool ok = true;
    for (unsigned i = 0; i < operation->type.width; i++) {
        Bit a = operation->inputs[0].at[i], b = operation->inputs[1].at[i];
        if (starts_with(operation->opcode, "and"))
            ok &= choose(a, b, 0, &result->at[i]);
        else
            ok &= choose(a, starts_with(operation->opcode, "or") ? 1 : b ^ 1, b, &result->at[i]);
    }
    return ok;
}

static bool complement(const Operation *operation, Bits *result) {
    for (unsigned i = 0; i < operation->type.width; i++) result->at[i] = operation->inputs[0].at[i] ^ 1;
    return true;
}

static bool select_bits(const Operation *operation, Bits *result) {
    const Bits *inputs = operation->inputs;
    bool ok = true;
    for (unsigned i = 0; i < operation->type.width; i++)
        ok &= choose(inputs[2].at[0], inputs[0].at[i], inputs[1].at[i], &result->at[i]);
    return ok;
}

static bool compare(const Operation *operation, Bits *result) {
    bool is_equal = ptx_has_modifier(operation->opcode, "eq");
    uint64_t other;
    if (operation->type.is_float || !(is_equal || ptx_has_modifier(operation->opcode, "ne")) ||
        !bits_is_constant(&operation->inputs[1], &other))
        return false;
    Bits difference = {0};
    for (unsigned i = 0; i < operation->type.width; i++)
        difference.at[i] = operation->inputs[0].at[i] ^ operation->inputs[1].at[i];
    result->at[0] = bits_nonzero(operation->symbols, &difference) ^ is_equal;
    return true;
}

static bool shift(const Operation *operation, Bits *result) {
    PtxType type = operation->type;
    uint64_t distance;
    if (!bits_is_constant(&operation->inputs[1], &distance) || distance >= type.width) return false;
    if (starts_with(operation->opcode, "shl"))
        bits_insert(result, distance, type.width - distance, &operation->inputs[0]);
    else
        *result = bits_field(&operation->inputs[0], distance, type.width - distance, type.is_signed);
    return true;
}

static bool extract(const Operation *operation, Bits *result) {
    uint64_t first, count;
    if (!bits_is_constant(&operation->inputs[1], &first) || !bits_is_constant(&operation->inputs[2], &count))
        return false;
    *result = bits_field(&operation->inputs[0], first, count, operation->type.is_signed);
    return true;
}

static bool insert(const Operation *operation, Bits *result) {
    uint64_t first, count;
    if (!bits_is_constant(&operation->inputs[2], &first) || !bits_is_constant(&operation->inputs[3], &count))
        return false;
    *result = operation->inputs[1];
    bits_insert(result, first, count, &operation->inputs[0]);
    return true;
}

/* Each nibble of the selector picks one of eight bytes, and its top bit asks for that byte's sign alone. */
static bool permute(const Operation *operation, Bits *result) {
    uint64_t selector;
    if (!equal(operation->opcode, "prmt.b32") || !bits_is_constant(&operation->inputs[2], &selector))
        return false;
    Bits bytes = operation->inputs[0];
    bits_insert(&bytes, 32, 32, &operation->inputs[1]);
    for (uint64_t i = 0; i < 4; i++, selector >>= 4) {
        uint64_t first = (selector & 7) * 8;
        Bits byte =
            selector & 8 ? bits_field(&bytes, first + 7, 1, true) : bits_field(&bytes, first, 8, false);
        bits_insert(result, i * 8, 8, &byte);
    }
    return true;
}

static const struct {
    const char *prefix;
    size_t input_count;
    bool (*evaluate)(const Operation *operation, Bits *result);
} rules[] = {
    {"mov.", 1, copy},     {"cvta.", 1, copy},        {"cvt.", 1, convert}, {"not.", 1, complement},
    {"and.", 2, logic},    {"or.", 2, logic},         {"xor.", 2, logic},   {"shl.", 2, shift},
    {"shr.", 2, shift},    {"setp.", 2, compare},     {"bfe.", 3, extract}, {"bfi.", 4, insert},
    {"prmt.", 3, permute}, {"selp.", 3, select_bits},
};

bool arithmetic_evaluate(Symbols *symbols, const char *opcode, const Bits *inputs, size_t count,
                         Bits *result) {
    Operation operation = {symbols, opcode, opcode_type(symbols->arena, opcode, 0), inputs};
    *result = (Bits){0};
    for (size_t i = 0; i < COUNT(rules); i++)
        if (starts_with(opcode, rules[i].prefix) && count == rules[i].input_count)
            return rules[i].evaluate(&operation, result);
    return false;
}
