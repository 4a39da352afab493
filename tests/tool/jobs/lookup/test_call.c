#include "jobs/lookup/call.h"
#include "support/random.h"
#include "support/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
    const char *text, *printed, *implied_type;
} accepted[] = {
    {"  tex2D < unsigned  char > ", "tex2D<uchar>", NULL},
    {"::tex2D<const std::uint16_t>()", "tex2D<ushort>", NULL},
    {"tex2D<long long unsigned int>(...)", "tex2D<ulonglong>", NULL},
    {"tex2D<signed char>", "tex2D<schar>", NULL},
    {"tex2D<signed>", "tex2D<int>", NULL},
    {"tex2D<T>", "tex2D", NULL},
    {"out[f(i)] += tex1D<float>(t, a[i, j] * (b + 1)).x;", "tex1D<float>(t, a[i, j] * (b + 1))", NULL},
    {"tex1D<float>(t, mix<float, 2>(a, b))", "tex1D<float>(t, mix<float, 2>(a, b))", NULL},
    {"tex2D<float>(t, a < b, c > d)", "tex2D<float>(t, a < b, c > d)", NULL},
    {"const uchar4 texel = tex2D(t, x, y)", "tex2D(t, x, y)", "uchar4"},
    {"surf1Dwrite(make_int2(1, 2), s, 0)", "surf1Dwrite(make_int2(1, 2), s, 0)", "int2"},
    {"surf1Dwrite((unsigned short)v, s, 0)", "surf1Dwrite((unsigned short)v, s, 0)", "ushort"},
    {"@!%p1 TEX.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {%f5, %f6}];", "tex.2d.v4.f32.f32", NULL},
    {"{ .reg .pred p; tex.2d.v4.f32.f32 {a, b, c, d}|p, [t, {x, y}]; }", "tex.2d.v4.f32.f32 |", NULL},
    {"declare i32 @llvm.nvvm.txq.width(i64)", "llvm.nvvm.txq.width", NULL},
    {"nvvm.txq.width", "llvm.nvvm.txq.width", NULL},
};

START_TEST(what_people_type_is_understood) {
    Arena arena = {0};
    Error error;
    Query query;
    ck_assert_msg(query_parse(&arena, accepted[_i].text, &query, &error), "%s", error.message);
    ck_assert_str_eq(query_print(&arena, &query), accepted[_i].printed);
    ck_assert_pstr_eq(query.implied_type, accepted[_i].implied_type);
    arena_free(&arena);
}
END_TEST

static const char *const refused[][2] = {
    {"", "is not a call"},
    {"2D<float>", "is not a call"},
    {"tex2D<float", "no closing \">\""},
    {"tex2D<float>(t, (x, y)", "no closing \")\""},
    {"tex2D<float>(t, , y)", "is empty"},
    {"tex2D<float> x", "did not expect \"x\""},
};

START_TEST(a_malformed_call_is_refused_with_its_cause) {
    Arena arena = {0};
    Error error;
    Query query;
    ck_assert(!query_parse(&arena, refused[_i][0], &query, &error));
    assert_contains(error.message, refused[_i][1]);
    arena_free(&arena);
}
END_TEST

/* The fuzz target aborts on a text for which that does not hold. */
START_TEST(parse_then_print_is_the_identity) {
    static const char *const pieces[] = {"tex2D",    "<",          ">",  "(",   ")", ",",       " ",
                                         "unsigned", "float4",     "=",  "&x",  "[", "]",       "tex.2d",
                                         "|",        "llvm.nvvm.", "::", "...", ";", "<char>(", "\xe9"};
    uint64_t seed = 1;
    size_t parsed = 0;
    for (int round = 0; round < 20000; round++) {
        Arena arena = {0};
        Text text = {.arena = &arena};
        text_add(&text, "%s", round % 2 ? "f" : "");
        for (size_t left = random_below(&seed, 9); left; left--)
            text_add(&text, "%s", pieces[random_below(&seed, COUNT(pieces))]);
        Query query;
        Error error;
        parsed += query_parse(&arena, text.bytes, &query, &error);
        LLVMFuzzerTestOneInput((const uint8_t *)text.bytes, text.size);
        arena_free(&arena);
    }
    ck_assert_uint_gt(parsed, 2000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, what_people_type_is_understood, 0, COUNT(accepted));
    tcase_add_loop_test(tests, a_malformed_call_is_refused_with_its_cause, 0, COUNT(refused));
    tcase_add_test(tests, parse_then_print_is_the_identity);
}
