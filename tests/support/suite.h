/* Every Check program defines add_tests and links check_main.c. */
#ifndef TEXPROBE_TESTS_SUITE_H
#define TEXPROBE_TESTS_SUITE_H

#include <check.h>
#include <string.h>

#undef fail /* Check's deprecated macro; util/error.h has one of that name */

void add_tests(TCase *tests);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

#endif
