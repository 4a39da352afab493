/* The expected values follow the PTX ISA's definition of each instruction. */
#include "support/suite.h"

#include "jobs/verify/cubin.h"
#include "jobs/verify/dataflow.h"

#include <elf.h>

/* A kernel that has the int arguments x and y in %x and %y, and stores %r1. */
static const char *result_of(Arena *arena, const char *code) {
    Type type;
    ck_assert(type_parse("int", &type));
    Case item = {.kernel = "k"};
    list_add(arena, &item.parameters, (KernelParameter){"result", type, true});
    list_add(arena, &item.parameters, (KernelParameter){"x", type, false});
    list_add(arena, &item.parameters, (KernelParameter){"y", type, false});
    Dataflow dataflow = dataflow_read(
        arena, &item,
        format(arena,
               ".entry k() { .reg .b32 %%r<3>, %%x, %%y; .reg .b16 %%h<3>; .reg .pred p; .reg .b64 %%d;"
               "ld.param.u32 %%x, [k_param_1]; ld.param.u32 %%y, [k_param_2]; ld.param.u64 %%d, [k_param_0];"
               "%s; st.global.u32 [%%d], %%r1; ret; }",
               code));
    return dataflow_fact(&dataflow, "result");
}

static const struct {
    const char *code, *result;
} programs[] = {
    {"mov.b32 %r1, %y", "y"},
    {"mov.f32 %r1, 0f3F800000", "0x3f800000"},
    {"mov.s32 %r1, -2", "0xfffffffe"},
    {"mov.b32 %r1, %r2", "undefined[31:0]"},
    {"and.b32 %r1, %x, 255", "x[7:0]"},
    {"cvt.u32.u8 %r1, %x", "x[7:0]"},
    {"ld.param.u8 %r1, [k_param_1+1]", "x[15:8]"},
    {"ld.param.s8 %r1, [k_param_1]", "(sign*24 x[7:0])"},
    {"cvt.s32.s8 %r1, %x", "(sign*24 x[7:0])"},
    {"shl.b32 %r2, %x, 24; shr.s32 %r1, %r2, 24", "(sign*24 x[7:0])"},
    {"prmt.b32 %r1, %x, 0, 0x8880U", "(sign*24 x[7:0])"},
    {"bfe.s32 %r1, %x, 0, 8", "(sign*24 x[7:0])"},
    {"bfe.u32 %r1, %x, 8, 8", "x[15:8]"},
    {"shr.u32 %r1, %x, 16", "x[31:16]"},
    {"mov.b32 {%h1, %h2}, %x; cvt.u32.u16 %r1, %h2", "x[31:16]"},
    {"cvt.u16.u32 %h1, %x; cvt.u16.u32 %h2, %y; mov.b32 %r1, {%h1, %h2}", "(y[15:0] x[15:0])"},
    {"prmt.b32 %r1, %x, %y, 0x5410", "(y[15:0] x[15:0])"},
    {"bfi.b32 %r1, %y, %x, 16, 16", "(y[15:0] x[15:0])"},
    {"shl.b32 %r2, %y, 16; and.b32 %r1, %x, 65535; or.b32 %r1, %r1, %r2", "(y[15:0] x[15:0])"},
    {"xor.b32 %r1, %x, -1", "~x"},
    {"not.b32 %r1, %x", "~x"},
    {"setp.ne.s32 p, %x, 0; selp.u32 %r1, 1, 0, p", "nonzero(x)"},
    {"setp.eq.s32 p, %x, 0; selp.u32 %r1, 0, 1, p", "nonzero(x)"},
    {"setp.eq.s32 p, %x, 0; selp.u32 %r1, 1, 0, p", "~nonzero(x)"},
    {"and.b32 %r2, %x, 1; setp.eq.b32 p, %r2, 1; selp.u32 %r1, 1, 0, p", "x[0:0]"},
    {"cvt.rn.f32.s32 %r1, %y", "convert(y)"},
    {"and.b32 %r1, %x, %y", "and.b32(x, y)"},
    {"sub.s32 %r1, %y, %x", "sub.s32(y, x)"},
    {"setp.ne.s32 p, %x, 0; mov.b32 %r1, 1; @p mov.b32 %r1, %y", "(nonzero(x) ? mov.b32(y) : 0x1)"},
    {"suld.b.1d.v2.b32.trap {%r2, %r1}, [%d, {%x}]", "$1"},
};

START_TEST(follows_the_bits) {
    Arena arena = {0};
    ck_assert_pstr_eq(result_of(&arena, programs[_i].code), programs[_i].result);
    arena_free(&arena);
}

START_TEST(a_long_chain_stays_short_and_distinct) {
    Arena arena = {0};
    Text chain = {.arena = &arena};
    for (int i = 0; i < 100; i++) text_add(&chain, "; mul.lo.s32 %%r1, %%r1, %%r1");
    const char *from_x = result_of(&arena, format(&arena, "mov.b32 %%r1, %%x%s", chain.bytes));
    ck_assert_uint_le(strlen(from_x), 200);
    ck_assert_str_ne(from_x, result_of(&arena, format(&arena, "mov.b32 %%r1, %%y%s", chain.bytes)));
    arena_free(&arena);
}

START_TEST(a_cubin_that_is_cut_short_has_no_kernels) {
    struct {
        Elf64_Ehdr header;
        char names[16], code[8];
        Elf64_Shdr sections[2];
    } file = {.header = {.e_ident = ELFMAG "\2", .e_shoff = 88, .e_shnum = 2},
              .names = "\0.text.kernel",
              .code = "opcodes",
              .sections = {{.sh_offset = 64, .sh_size = 16}, {.sh_name = 1, .sh_offset = 80, .sh_size = 8}}};
    Arena arena = {0};
    Text cubin = {.bytes = (char *)&file, .size = sizeof file};
    Kernels kernels = cubin_kernels(&arena, &cubin);
    ck_assert_uint_eq(kernels.count, 1);
    ck_assert_str_eq(kernels.items[0].name, "kernel");
    ck_assert_str_eq(kernels.items[0].code.bytes, "opcodes");
    while (cubin.size--) ck_assert_uint_eq(cubin_kernels(&arena, &cubin).count, 0);
    arena_free(&arena);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, follows_the_bits, 0, COUNT(programs));
    tcase_add_test(tests, a_long_chain_stays_short_and_distinct);
    tcase_add_test(tests, a_cubin_that_is_cut_short_has_no_kernels);
}
