/* Compilers' flags, and cuobjdump's listings. */
#include "jobs/inspect/flags.h"
#include "jobs/inspect/listing.h"
#include "support/suite.h"

static const struct {
    const char *line, *clang, *nvcc, *nvcc_only;
} lines[] = {
    {"-ftz=false --fmad true -prec-div=true", "", "-ftz false --fmad true -prec-div true", NULL},
    {"-ftz=true", "", "-ftz true", "-ftz"},
    {"--prec-sqrt=true", "", "--prec-sqrt true", "--prec-sqrt"},
    {"-dc", "-fgpu-rdc -D__CUDACC_RDC__", "-rdc=true", NULL},
    {"-rdc false", "-fno-gpu-rdc -U__CUDACC_RDC__", "-rdc=false", NULL},
    {"-compress-mode size -save-temps -v -Wno-return-type -Wall --Wreorder -dlto -time t.csv",
     "-Wno-return-type", "", NULL},
    {"-maxrregcount=32 -Xptxas -O1", "", "-maxrregcount 32 -Xptxas -O1", NULL},
    {"-DA=1,B '-DC=1\\,2'", "-D A=1 -D B -D C=1,2", "-D A=1,B -D C=1\\,2", NULL},
    {"-DA\vB", "-D A\vB", "-D A\vB", NULL},
};

START_TEST(each_compiler_gets_its_own_flags) {
    Arena arena = {0};
    Flags flags = {0};
    Error error;
    ck_assert(flags_add(&arena, split_command(&arena, lines[_i].line), NULL, &flags, &error));
    ck_assert_str_eq(join(&arena, flags.by[COMPILER_CLANG], " "), lines[_i].clang);
    ck_assert_str_eq(join(&arena, flags.by[COMPILER_NVCC], " "), lines[_i].nvcc);
    ck_assert_pstr_eq(flags.nvcc_only, lines[_i].nvcc_only);
    arena_free(&arena);
}
END_TEST

/* As cuobjdump 12.4 and 13.5 write them. */
static const char *const symbols[] = {
    "STT_FUNC  STB_LOCAL  STV_DEFAULT  $k$f\nSTT_FUNC  STB_GLOBAL STO_ENTRY  k\n",
    "FUNC  LOCAL   DEFAULT  -  $k$f\nFUNC  GLOBAL  DEFAULT  ENTRY  k\n",
};

START_TEST(a_kernel_is_known_by_its_symbol) {
    Arena arena = {0};
    BinaryListing listing = listing_read(
        &arena,
        format(&arena, "\tcode for sm_80\n\t\tFunction : k\n  /*0000*/  @P0 EXIT ;\n\t\t....\nsymbols:\n%s",
               symbols[_i]));
    ck_assert_uint_eq(listing.symbols.count, 1);
    ck_assert_uint_eq(listing.sass.count, 1);
    ck_assert(listing.sass.items[0].is_kernel);
    ck_assert_str_eq(listing.sass.items[0].uses.items[0].name, "EXIT");
    arena_free(&arena);
}
END_TEST

START_TEST(static_functions_and_link_time_ir) {
    Arena arena = {0};
    BinaryListing listing =
        listing_read(&arena, "FUNC  GLOBAL  DEFAULT  -  __nv_static_9__a_k_cu_1__Z1fi\nFatbin nvvm code:\n");
    ck_assert_str_eq(listing.symbols.items[0].name, "f(int)");
    ck_assert(listing.has_link_time_ir);
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_compiler_gets_its_own_flags, 0, COUNT(lines));
    tcase_add_loop_test(tests, a_kernel_is_known_by_its_symbol, 0, COUNT(symbols));
    tcase_add_test(tests, static_functions_and_link_time_ir);
}
