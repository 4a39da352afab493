#include "jobs/verify/run/operators.h"

#include "ptx/instruction.h"

#include <math.h>
#include <string.h>

uint64_t extended(uint64_t bits, PtxType type) {
    if (!type.width || type.width >= 64) return bits;
    uint64_t sign = (uint64_t)type.is_signed << (type.width - 1);
    return ((bits & ((UINT64_C(1) << type.width) - 1)) ^ sign) - sign;
}

static bool has(const Operator *self, const char *modifier) {
    return ptx_has_modifier(self->opcode, modifier);
}

static double real_of(uint64_t bits, PtxType type) {
    float single;
    double real;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&real, &bits, sizeof real);
    return type.width == 32 ? (double)single : real;
}

/* A long double holds any integer exactly, so this rounds once. */
static uint64_t bits_of(long double real, PtxType type) {
    uint32_t single;
    uint64_t bits;
    memcpy(&single, &(float){(float)real}, sizeof single);
    memcpy(&bits, &(double){(double)real}, sizeof bits);
    return type.width == 32 ? single : bits;
}

static uint64_t saturated(double real, PtxType type, bool *is_undefined) {
    uint64_t most = UINT64_MAX >> (64 - type.width + type.is_signed);
    long double lowest = type.is_signed ? -(long double)most - 1 : 0;
    if (real > lowest - 1 && real < (long double)most + 1)
        return real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    *is_undefined = true;
    return real > 0 ? most : real < 0 && type.is_signed ? ~most : 0;
}

static uint64_t convert(const Operator *self, const uint64_t *inputs, bool *is_undefined) {
    if (!self->type.is_float && !self->result.is_float) return extended(inputs[0], self->result);
    if (!self->type.is_float)
        return bits_of(self->type.is_signed ? (long double)(int64_t)inputs[0] : (long double)inputs[0],
                       self->result);
    double real = real_of(inputs[0], self->type);
    *is_undefined |= isnan(real);
    return self->result.is_float ? bits_of(real, self->result) : saturated(real, self->result, is_undefined);
}

static bool is_less(const Operator *self, uint64_t a, uint64_t b) {
    return self->type.is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t compare(const Operator *self, uint64_t a, uint64_t b) {
    if (has(self, "eq") || has(self, "ne")) return (a == b) == has(self, "eq");
    if (has(self, "lt") || has(self, "lo")) return is_less(self, a, b);
    if (has(self, "gt") || has(self, "hi")) return is_less(self, b, a);
    return has(self, "le") || has(self, "ls") ? !is_less(self, b, a) : !is_less(self, a, b);
}

static uint64_t shift_right(const Operator *self, uint64_t bits, uint32_t distance) {
    if (self->type.is_signed) return (uint64_t)((int64_t)bits >> (distance < 63 ? distance : 63));
    return distance < 64 ? bits >> distance : 0;
}

static uint64_t extract(const Operator *self, uint64_t bits, uint8_t first, uint8_t count) {
    return count ? extended(shift_right(self, bits, first), (PtxType){count, self->type.is_signed, false})
                 : 0;
}

static uint64_t insert(uint64_t field, uint64_t bits, uint8_t first, uint8_t count) {
    uint64_t mask = first < 64 && count ? extended(UINT64_MAX, (PtxType){.width = count}) << first : 0;
    return (bits & ~mask) | (field << first % 64 & mask);
}

/* Each nibble of the selector picks one of eight bytes, and its top bit asks for that byte's sign alone. */
static uint64_t permute(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

/* Its inputs are a, b, c and d, each extended as the instruction's type says. */
#define OPERATOR(name, expression)                                                                           \
    static uint64_t name(const Operator *self, const uint64_t *inputs, bool *is_undefined) {                 \
        uint64_t a = inputs[0], b = inputs[1], c = inputs[2], d = inputs[3];                                 \
        (void)self, (void)is_undefined, (void)a, (void)b, (void)c, (void)d;                                  \
        return expression;                                                                                   \
    }

// NOLINTBEGIN(readability-non-const-parameter): they all have the type Compute
OPERATOR(copy, a)
OPERATOR(add, a + b)
OPERATOR(subtract, a - b)
OPERATOR(negate, -a)
OPERATOR(multiply, (a) * (b))
OPERATOR(multiply_add, (a) * (b) + c)
OPERATOR(complement, ~a)
OPERATOR(both, (a) & (b))
OPERATOR(either, a | b)
OPERATOR(exclusive, a ^ b)
OPERATOR(least, is_less(self, a, b) ? a : b)
OPERATOR(greatest, is_less(self, a, b) ? b : a)
OPERATOR(left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
OPERATOR(right, shift_right(self, a, (uint32_t)b))
OPERATOR(test, compare(self, a, b))
OPERATOR(choose, c & 1 ? a : b)
OPERATOR(field_of, extract(self, a, (uint8_t)b, (uint8_t)c))
OPERATOR(with_field, insert(a, b, (uint8_t)c, (uint8_t)d))
OPERATOR(bytes_of, permute(a | b << 32, c))
// NOLINTEND(readability-non-const-parameter)

/* Each is an opcode without its types. The second column says whether it moves floats too. */
static const struct {
    const char *name;
    bool takes_floats;
    size_t input_count;
    Compute *compute;
} operators[] = {
    {"mov", true, 1, copy},
    {"cvta.to.global", false, 1, copy},
    {"cvta.global", false, 1, copy},
    {"cvta.local", false, 1, copy},
    {"cvta.to.local", false, 1, copy},
    {"selp", true, 3, choose},
    {"add", false, 2, add},
    {"sub", false, 2, subtract},
    {"neg", false, 1, negate},
    {"mul.lo", false, 2, multiply},
    {"mul.wide", false, 2, multiply},
    {"mad.lo", false, 3, multiply_add},
    {"mad.wide", false, 3, multiply_add},
    {"not", false, 1, complement},
    {"and", false, 2, both},
    {"or", false, 2, either},
    {"xor", false, 2, exclusive},
    {"min", false, 2, least},
    {"max", false, 2, greatest},
    {"shl", false, 2, left},
    {"shr", false, 2, right},
    {"bfe", false, 3, field_of},
    {"bfi", false, 4, with_field},
    {"prmt", false, 3, bytes_of},
    {"setp.eq", false, 2, test},
    {"setp.ne", false, 2, test},
    {"setp.lt", false, 2, test},
    {"setp.le", false, 2, test},
    {"setp.gt", false, 2, test},
    {"setp.ge", false, 2, test},
    {"setp.lo", false, 2, test},
    {"setp.ls", false, 2, test},
    {"setp.hi", false, 2, test},
    {"setp.hs", false, 2, test},
};

static bool is_plain(const char *type) {
    return ptx_type(type).width && !strchr(type, 'x') && !strstr(type, "f16") && !equal(type, "b128");
}

/* C's own conversions: to the nearest float, and towards zero to an integer. */
static Operator find_conversion(Strings words, const char *opcode) {
    if (words.count < 3 || words.count > 4) return (Operator){0};
    const char *to = words.items[words.count - 2], *from = words.items[words.count - 1];
    Operator found = {convert, ptx_type(from), ptx_type(to), opcode};
    const char *rounding = NULL;
    if (found.result.is_float && (!found.type.is_float || found.result.width < found.type.width))
        rounding = "rn";
    if (!found.result.is_float && found.type.is_float) rounding = "rzi";
    return is_plain(to) && is_plain(from) && equal(words.count == 4 ? words.items[1] : NULL, rounding)
               ? found
               : (Operator){0};
}

Operator operator_find(Arena *arena, const char *opcode, size_t input_count) {
    if (starts_with(opcode, "cvt.") && input_count == 1)
        return find_conversion(split(arena, opcode, "."), opcode);
    const char *dot = strrchr(opcode, '.');
    if (!dot || !is_plain(dot + 1)) return (Operator){0};
    PtxType type = ptx_type(dot + 1);
    size_t size = (size_t)(dot - opcode);
    for (size_t i = 0; i < COUNT(operators); i++) {
        if (strncmp(operators[i].name, opcode, size) != 0 || operators[i].name[size]) continue;
        if (operators[i].input_count == input_count && (operators[i].takes_floats || !type.is_float))
            return (Operator){operators[i].compute, type, type, opcode};
    }
    return (Operator){0};
}
