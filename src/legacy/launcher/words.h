/* Command lines. The process is about to be replaced, so nothing here is ever freed; if memory runs out, it
 * ends with a message. */
#ifndef TEXPROBE_LEGACY_WORDS_H
#define TEXPROBE_LEGACY_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed list is empty. After the last item comes a NULL, so that it is an argv. */
typedef struct {
    const char **items;
    size_t count;
} Words;

void words_add(Words *words, const char *word);
void words_add_all(Words *words, Words more);
Words words_without(Words words, const char *unwanted);
/* Whether any word is one of `choices`, which ends with NULL. */
bool words_have_any(Words words, const char *const *choices);
/* The words of a response file, with quotes and backslashes resolved; none if it cannot be read. */
Words words_read(const char *path);

/* If word `*at` is the option `name`, as "NAME VALUE", or as "NAME", `joint` and "VALUE" in one word, gives
 * the value and moves `*at` to the option's last word. Otherwise gives NULL. */
const char *option_value(Words words, size_t *at, const char *name, const char *joint);

__attribute__((format(printf, 1, 2), returns_nonnull)) char *format(const char *pattern, ...);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

#endif
