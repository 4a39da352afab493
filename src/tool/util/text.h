/* Strings, and the one writer through which all output is built. Every result lives in the arena. */
#ifndef TEXPROBE_UTIL_TEXT_H
#define TEXPROBE_UTIL_TEXT_H

#include "util/arena.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* Start with `Text text = {.arena = arena}`. `bytes` ends in a zero, and is NULL until something is added. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t size, capacity;
} Text;

typedef LIST(const char *) Strings;

void text_add(Text *text, const char *format, ...) PRINTF(2, 3);
void text_add_list(Text *text, const char *format, va_list arguments) PRINTF(2, 0);
void text_add_bytes(Text *text, const void *bytes, size_t size);
/* Adds `string` as a C string literal, quotes included. */
void text_add_literal(Text *text, const char *string);
const char *text_string(const Text *text) __attribute__((returns_nonnull));

char *format(Arena *arena, const char *format, ...) PRINTF(2, 3) __attribute__((returns_nonnull));
char *copy_bytes(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *replace_all(Arena *arena, const char *string, const char *old, const char *replacement);
/* Replaces control characters other than newline and tab, so that a name cannot drive the terminal. */
char *printable(Arena *arena, const char *string);
/* The pieces between any of `separators`, without the empty ones. */
Strings split(Arena *arena, const char *string, const char *separators);
char *join(Arena *arena, Strings strings, const char *separator);
/* The first `most` with commas between them, then " and 3 more" if there are more. */
const char *join_few(Arena *arena, Strings strings, size_t most);
/* Adds each string up to a NULL. */
void strings_add(Arena *arena, Strings *strings, ...) __attribute__((sentinel));
bool strings_contain(Strings strings, const char *string);
void strings_sort(Strings *strings);

/* Two NULLs are equal. */
bool equal(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
/* Whether `name` is `stem`, or `stem` and more after a `mark`. */
bool has_stem(const char *name, const char *stem, char mark);
/* Whether `string`, which may be NULL, has `pattern` in it. A pattern with *, ? or [...] must match the whole
 * string. Case makes no difference. */
bool matches_pattern(const char *pattern, const char *string);
/* Whether `string` is an ASCII identifier, which is a name in every language that texprobe writes. */
bool is_identifier(const char *string);
/* Skips a UTF-8 byte order mark. */
const char *skip_bom(const char *string);

#endif
