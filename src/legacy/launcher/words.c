#include "words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *must_have(void *memory) {
    if (memory) return memory;
    fputs("texprobe-legacy: out of memory.\n", stderr);
    _exit(125);
}

void words_add(Words *words, const char *word) {
    words->items = must_have(realloc(words->items, (words->count + 2) * sizeof *words->items));
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add_all(Words *words, Words more) {
    for (size_t at = 0; at < more.count; at++) words_add(words, more.items[at]);
}

Words words_without(Words words, const char *unwanted) {
    Words kept = {0};
    for (size_t at = 0; at < words.count; at++)
        if (strcmp(words.items[at], unwanted) != 0) words_add(&kept, words.items[at]);
    return kept;
}

bool words_have_any(Words words, const char *const *choices) {
    for (; *choices; choices++)
        for (size_t at = 0; at < words.count; at++)
            if (strcmp(words.items[at], *choices) == 0) return true;
    return false;
}

/* Ends the word that starts at `text`, in place, and gives what follows it. */
static char *cut_word(char *text) {
    char *end = text, quote = '\0';
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            *end++ = *++text;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *end++ = *text;
    }
    char *rest = *text ? text + 1 : text;
    *end = '\0';
    return rest;
}

Words words_read(const char *path) {
    Words words = {0};
    FILE *file = fopen(path, "re");
    if (!file) return words;
    char *text = NULL;
    size_t capacity = 0;
    bool has_text = getdelim(&text, &capacity, '\0', file) > 0;
    fclose(file);
    while (has_text && *(text += strspn(text, " \t\r\n\f\v"))) {
        words_add(&words, text);
        text = cut_word(text);
    }
    return words;
}

const char *option_value(Words words, size_t *at, const char *name, const char *joint) {
    const char *word = words.items[*at];
    if (!starts_with(word, name)) return NULL;
    word += strlen(name);
    if (!*word) return *at + 1 < words.count ? words.items[++*at] : NULL;
    return starts_with(word, joint) ? word + strlen(joint) : NULL;
}

char *format(const char *pattern, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return must_have(size < 0 ? NULL : text);
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text), length = strlen(suffix);
    return size >= length && strcmp(text + size - length, suffix) == 0;
}
