#include "emit/c_syntax.h"
#include "support/suite.h"
#include "toolchain/clang.h"

static Arena arena;
static Error error;

START_TEST(names_stay_text) {
    Text text = {.arena = &arena};
    text_add_literal(&text, "\"\\\n?\?/\xc3\xa9");
    ck_assert_str_eq(text.bytes, "\"\\\"\\\\\\n?\\?/\\303\\251\"");
    ck_assert_str_eq(c_comment(&arena, "a*/b/*c\nd\\"), "a* /b/ *c d ");
    ck_assert_str_eq(printable(&arena, "\x1b[2J\xc2\x9b\r\xc3\xa9\n"), "?[2J???\xc3\xa9\n");
}

START_TEST(a_text_grows) {
    Text text = {.arena = &arena};
    for (int i = 0; i < 30000; i++) text_add(&text, "%05d", i);
    ck_assert_uint_eq(strlen(text.bytes), 150000);
    ck_assert(starts_with(text.bytes + 61725, "1234512346"));
}

START_TEST(jobs_get_their_input_and_keep_their_streams_apart) {
    Job jobs[5] = {0};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        strings_add(&arena, &jobs[i].argv, "/bin/sh", "-c",
                    "cat; echo \"$1\" >&2; echo side >" JOB_SIDE_PATH "; exit $0", format(&arena, "%zu", i),
                    "$(one word)", NULL);
        jobs[i].input.arena = &arena;
        text_add(&jobs[i].input, "%*s", (int)i * 100000, ""); /* more than a pipe holds */
    }
    ck_assert_msg(run_jobs(&arena, jobs, COUNT(jobs), 2, NULL, &error), "%s", error.message);
    for (size_t i = 0; i < COUNT(jobs); i++) {
        ck_assert_int_eq(jobs[i].status, (int)i);
        ck_assert_uint_eq(jobs[i].output.size, i * 100000);
        ck_assert_str_eq(jobs[i].errors.bytes, "$(one word)\n");
        ck_assert_str_eq(jobs[i].side.bytes, "side\n");
    }
}

START_TEST(a_program_that_is_not_there) {
    Job job = {0};
    list_add(&arena, &job.argv, "/no/such/program");
    ck_assert(!run_jobs(&arena, &job, 1, 1, NULL, &error));
    assert_contains(error.message, "cannot run /no/such/program: No such file");
}

START_TEST(dependencies_are_unescaped) {
    Job job = {.side = {.arena = &arena}};
    text_add(&job.side, "out: " JOB_INPUT_PATH " a\\ b.h \\\n  c$$\\#.h a\\ b.h\n");
    Strings files = {0};
    clang_add_dependencies(&arena, &job, &files);
    ck_assert_str_eq(join(&arena, files, "|"), "a b.h|c$#.h");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, a_text_grows);
    tcase_add_test(tests, jobs_get_their_input_and_keep_their_streams_apart);
    tcase_add_test(tests, a_program_that_is_not_there);
    tcase_add_test(tests, dependencies_are_unescaped);
}
