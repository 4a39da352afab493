/* Prints JSON answers as they are, and those of `inspect` and `list` for people. */
#ifndef TEXPROBE_CLI_ANSWER_H
#define TEXPROBE_CLI_ANSWER_H

#include "util/text.h"

#include <jansson.h>

/* In ASCII, so that no name in it can drive the terminal. */
void print_json(const json_t *answer);
/* An answer of `inspect`, of any kind. */
void print_answer(Arena *arena, const json_t *answer);
/* The warnings of an answer, if it has any, on stderr. */
void print_warnings(Arena *arena, const json_t *answer);
void print_wrapper_list(Arena *arena, const json_t *wrappers);

#endif
