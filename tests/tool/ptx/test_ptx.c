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

static const char module_text[] =
    ".version 9.0\n.target sm_90a, debug\n.address_size 64\n"
    ".extern .func (.param .b32 r) vprintf\n(\n.param .b64 a,\n.param .b64 b\n)\n;\n"
    ".global .align 1 .b8 $str[3] = {59, 123, 0};\n"
    ".visible .entry k(\n.param .u64 .ptr .global .align 8 k_param_0,\n.param .align 4 .b8 k_param_1[12]\n)\n"
    ".maxntid 64, 1, 1\n{\n.reg .v2 .b32 %r<4>, t;\n.loc 1 7 3\n"
    ".loc 2 20 1, function_name $L__s0, inlined_at 1 7 3\n.loc 2 30 5, function_name $L__s1, inlined_at 2 20 "
    "1\n"
    "// begin inline asm\n{ @!p st.v2.b32 [%rd1+-4], {%r1, /* ; */ %r2}; }\n// end inline asm\n"
    "$L1:\n.pragma \"a;b\";\ncall.uni (r),\nvprintf,\n(\na,\nb\n);\n}\n"
    ".file 1 \"my \\303\\251.cu\"\n.file 2 \"h.h\"\n.section .debug_str\n{\n$L__s0:\n.b8 95,0\n}\n"
    ".func last() { ret; }";

START_TEST(a_module_gives_its_functions) {
    PtxModule module = ptx_read_module(&arena, module_text);
    ck_assert_str_eq(module.version, "9.0");
    ck_assert_str_eq(module.target, "sm_90a");
    ck_assert_uint_eq(module.functions.count, 3);
    ck_assert(!ptx_function(&module, "vprintf") && ptx_function(&module, "last"));
    ck_assert_str_eq(module.functions.items[0].results.items[0].name, "r");
    ck_assert_str_eq(module.variables.items[0].name, "$str");

    const PtxFunction *kernel = ptx_function(&module, "k");
    ck_assert(kernel->is_kernel && starts_with(module_text + kernel->start, ".visible .entry"));
    ck_assert(starts_with(module_text + kernel->end, "\n.file 1"));
    ck_assert_str_eq(kernel->parameters.items[0].type, "u64");
    ck_assert_str_eq(kernel->parameters.items[0].space, "param");
    ck_assert_uint_eq(kernel->parameters.items[1].length, 12);
}

START_TEST(a_statement_has_its_guard_operands_and_place) {
    PtxModule module = ptx_read_module(&arena, module_text);
    PtxStatements statements = ptx_function(&module, "k")->statements;
    ck_assert_uint_eq(statements.count, 7);
    PtxVariables declared = ptx_variables(&arena, statements.items[0].text);
    ck_assert(declared.count == 2 && declared.items[0].run == 4 && declared.items[1].lanes == 2);

    const PtxStatement *store = &statements.items[2], *call = &statements.items[6];
    ck_assert(store->is_negated && equal(store->guard, "p") && store->is_inline_asm && !call->is_inline_asm);
    ck_assert_str_eq(join(&arena, store->operands, "/"), "[%rd1+-4]/{%r1, %r2}");
    ck_assert_str_eq(join(&arena, call->operands, "/"), "(r)/vprintf/( a, b )");
    ck_assert(statements.items[4].kind == PTX_LABEL && equal(statements.items[4].opcode, "$L1"));
    ck_assert(equal(store->place->place.file, "h.h") && store->place->place.line == 30);
    Place outermost = store->place->inlined_at->inlined_at->place;
    ck_assert(equal(outermost.file, "my \303\251.cu") && outermost.line == 7 && outermost.column == 3);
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

START_TEST(a_fetch_of_halves_moves_each_result_once) {
    const char *moved = "tex.1d.v2.f16.f32 {%0, %1}, [%2, {%3}]; mov.b16 %0, %0; mov.b16 %1, %1;";
    PtxInstruction parsed;
    ck_assert(template_parse(&arena, moved, &parsed));
    ck_assert_str_eq(template_print(&arena, &parsed), moved);
    ck_assert(!template_parse(&arena, replace_all(&arena, moved, "%1, %1", "%1, %0"), &parsed));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, operands_get_their_roles);
    tcase_add_loop_test(tests, malformed_instructions_are_refused, 0, COUNT(malformed));
    tcase_add_test(tests, parse_then_print_is_the_identity);
    tcase_add_test(tests, statements_leave_out_comments_labels_and_blocks);
    tcase_add_test(tests, a_module_gives_its_functions);
    tcase_add_test(tests, a_statement_has_its_guard_operands_and_place);
    tcase_add_test(tests, templates_translate);
    tcase_add_test(tests, a_sparse_fetch_is_one_instruction);
    tcase_add_test(tests, a_fetch_of_halves_moves_each_result_once);
}
