#include "catalog/value.h"
#include "support/random.h"
#include "support/suite.h"

static Arena arena;

/* What a conversion between integers does, written without the code under test. */
static uint64_t apply(uint64_t bits, unsigned from, Conversion conversion) {
    if (conversion.kind == CONVERT_NONZERO) return bits != 0;
    uint64_t result = 0, bit = 0;
    for (unsigned i = 0; i < machines[conversion.to].bits; i++) {
        if (i < from || conversion.kind != CONVERT_SEXT) bit = bits >> i & 1;
        result |= bit << i;
    }
    return result;
}

START_TEST(simplifying_keeps_the_meaning) {
    static const ConversionKind kinds[] = {CONVERT_TRUNC, CONVERT_ZEXT, CONVERT_SEXT, CONVERT_NONZERO};
    uint64_t seed = 3;
    unsigned simplified = 0;
    for (int round = 0; round < 3000; round++) {
        Machine machine = (Machine)random_below(&seed, MACHINE_I64 + 1);
        Value unknown = {.machine = machine}, constant = value_constant(machine, random_bits(&seed));
        uint64_t start = constant.bits, wanted = start;
        unsigned applied = 0;
        for (int i = 0; i < MOST_CONVERSIONS; i++) {
            Conversion next = {.kind = kinds[random_below(&seed, COUNT(kinds))]};
            next.to = (Machine)random_below(&seed, MACHINE_I64 + 1);
            Machine from = value_machine(&unknown);
            if (next.to == from || !value_convert(&unknown, next.kind, next.to)) continue;
            ck_assert(value_convert(&constant, next.kind, next.to));
            wanted = apply(wanted, machines[from].bits, next);
            applied++;
        }
        for (unsigned i = 0; i < unknown.conversion_count; i++) {
            start = apply(start, machines[machine].bits, unknown.conversions[i]);
            machine = unknown.conversions[i].to;
        }
        ck_assert_uint_eq(start, wanted);
        ck_assert_uint_eq(constant.bits, wanted);
        simplified += unknown.conversion_count < applied;
    }
    ck_assert_uint_gt(simplified, 100);
}

static const struct {
    const char *text;
    bool is_valid;
} texts[] = {
    {"zext.i16(trunc.y)", true},
    {"f32:0x3f000000", true},
    {"sitofp.f64(sext.i32(trunc.x))", true},
    {"trunc", false},
    {"trunc.z", false},
    {"trunc.i8(trunc.x", false},
    {"i8:0x100", false},
    {"fpext.f64(trunc.x)", false},
    {"$0", false},
};

START_TEST(text_is_read_back_or_refused) {
    Wrapper wrapper = {0};
    Parameter parameter = {.name = "trunc"};
    ck_assert(type_parse("char2", &parameter.type));
    list_add(&arena, &wrapper.parameters, parameter);
    Value value;
    ck_assert(value_parse(&wrapper, texts[_i].text, &value) == texts[_i].is_valid);
    if (texts[_i].is_valid) ck_assert_str_eq(value_text(&arena, &wrapper, &value), texts[_i].text);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, simplifying_keeps_the_meaning);
    tcase_add_loop_test(tests, text_is_read_back_or_refused, 0, COUNT(texts));
}
