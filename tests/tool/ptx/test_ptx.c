#include "ptx/template.h"
#include "support/random.h"
#include "support/suite.h"

static Arena arena;
static Error error;

static const char *operand(const PtxInstruction *instruction, PtxRole role) {
    PtxOperand copy = instruction->operands[role];
    return join(&arena, (Strings){.items = copy.items, .count = copy.count}, " ");
}

START_TEST(operands_get_their_roles) {
    PtxInstruction parsed;
    ck_assert(ptx_parse(&arena,
                        "tex.grad.a2d.v4.f32.f32\t{a,b,c,d}|p, [t, s, {l,x,y,y}], {e,f}, {g,h}, {1,-2}, z;",
                        &parsed, &error));
    const char *wanted[PTX_ROLE_COUNT] = {"a b c d", "p",   "t",    "s", "l x y y", "",
                                          "e f",     "g h", "1 -2", "z", ""};
    for (PtxRole role = PTX_RESULT; role < PTX_ROLE_COUNT; role++)
        ck_assert_str_eq(operand(&parsed, role), wanted[role]);
    ck_assert(parsed.geometry->layered && parsed.geometry->dimensions == 2);

    ck_assert(ptx_parse(&arena, "sured.b.add.1d.u32.trap [%rd1, {%r1}], %r2", &parsed, &error));
    ck_assert_str_eq(operand(&parsed, PTX_VALUE), "%r2");
    ck_assert(ptx_parse(&arena, "txq.level.width.b32 w, [t], lod", &parsed, &error));
    ck_assert_str_eq(operand(&parsed, PTX_LEVEL), "lod");
}

static const char *const malformed[][2] = {
    {"", "not a texture"},
    {"texture.2d a, [t, {x}]", "not a texture"},
    {"tex.v4.f32.f32 {a}, [t, {x}]", "no geometry"},
    {"tex.1d {a,b,c,d,e}, [t, {x}]", "malformed"},
    {"tex.level.1d {a}, [t, {x}]", "malformed"},
    {"tex.1d {a}, [t, {x}], {o}, {o}", "malformed"},
    {"sust.b.1d.b8.trap [t, {x}]", "malformed"},
    {"suq.width.b32 a, [t]; more", "malformed"},
};

START_TEST(malformed_instructions_are_refused) {
    PtxInstruction parsed;
    ck_assert(!ptx_parse(&arena, malformed[_i][0], &parsed, &error));
    assert_contains(error.message, malformed[_i][1]);
}

static void add_random(Text *text, uint64_t *seed, const char *before, bool braced) {
    text_add(text, "%s%s", before, braced ? "{" : "");
    for (size_t i = braced ? random_below(seed, 4) + 1 : 1; i > 0; i--)
        text_add(text, "%%%zu%s", random_below(seed, 20), i > 1 ? ", " : "");
    text_add(text, "%s", braced ? "}" : "");
}

START_TEST(parse_then_print_is_the_identity) {
    static const char *const opcodes[] = {"tex", "tex.level", "tex.grad", "tld4.r", "suld.b", "sust.p"};
    static const char *const geometries[] = {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube", "a2dms"};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        const char *opcode = opcodes[random_below(&seed, COUNT(opcodes))];
        bool is_store = equal(opcode, "sust.p");
        Text text = {.arena = &arena};
        text_add(&text, "%s.%s.b32", opcode, geometries[random_below(&seed, COUNT(geometries))]);
        if (!is_store) add_random(&text, &seed, " ", true);
        if (!is_store && random_below(&seed, 2)) add_random(&text, &seed, "|", false);
        add_random(&text, &seed, is_store ? " [" : ", [", false);
        add_random(&text, &seed, ", ", true);
        text_add(&text, "]");
        if (equal(opcode, "tex.level")) add_random(&text, &seed, ", ", false);
        for (int i = 0; equal(opcode, "tex.grad") && i < 2; i++) add_random(&text, &seed, ", ", true);
        if (is_store || random_below(&seed, 2)) add_random(&text, &seed, ", ", true);
        if (!is_store && random_below(&seed, 2)) add_random(&text, &seed, ", ", false);
        text_add(&text, ";");

        PtxInstruction parsed;
        ck_assert_msg(ptx_parse(&arena, replace_all(&arena, text.bytes, ", ", "\t,\n"), &parsed, &error),
                      "%s", error.message);
        ck_assert_str_eq(ptx_print(&arena, &parsed), text.bytes);
    }
}

START_TEST(statements_leave_out_comments_labels_and_blocks) {
    Strings statements = ptx_statements(
        &arena, "{ // a; b\n$L1: ld.shared::cta.b32 a, [b] ; /* c; */ { mov.b64 d, {e, f}; } }");
    ck_assert_str_eq(join(&arena, statements, "|"), "ld.shared::cta.b32 a, [b]|mov.b64 d, {e, f}");
}

START_TEST(templates_translate) {
    const char *template = template_from_llvm(&arena, "mov $0, %tid; $$x ${12:r} $(a$|b$)");
    ck_assert_str_eq(template, "mov %0, %%tid; $x %12 {a|b}");
    ck_assert_str_eq(template_to_llvm(&arena, template), "mov $0, %tid; $$x $12 {a|b}");
    ck_assert_str_eq(template_fill(&arena, "%1 %%0 %0", split(&arena, "a b", " ")), "b %0 a");
}

START_TEST(a_sparse_fetch_is_one_instruction) {
    const char *sparse =
        "{.reg .pred %%q;\n\ttex.1d.v4.f32.f32 {%0}|%%q, [%2, {%3}];\n selp.u16 %1, 1, 0, %%q; }";
    PtxInstruction parsed;
    ck_assert(template_parse(&arena, sparse, &parsed));
    ck_assert_str_eq(template_print(&arena, &parsed),
                     "{ .reg .pred p; tex.1d.v4.f32.f32 {%0}|p, [%2, {%3}]; selp.u16 %1, 1, 0, p; }");
    ck_assert(!template_parse(&arena, replace_all(&arena, sparse, "1, 0", "0, 1"), &parsed));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, operands_get_their_roles);
    tcase_add_loop_test(tests, malformed_instructions_are_refused, 0, COUNT(malformed));
    tcase_add_test(tests, parse_then_print_is_the_identity);
    tcase_add_test(tests, statements_leave_out_comments_labels_and_blocks);
    tcase_add_test(tests, templates_translate);
    tcase_add_test(tests, a_sparse_fetch_is_one_instruction);
}
