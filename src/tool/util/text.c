#include "util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(Text *text, size_t more) {
    if (text->bytes && text->size + more < text->capacity) return;
    text->capacity = text->size * 2 + more + 32;
    char *bytes = arena_new(text->arena, char, text->capacity);
    if (text->bytes) memcpy(bytes, text->bytes, text->size);
    text->bytes = bytes;
}

void text_add_bytes(Text *text, const void *bytes, size_t size) {
    reserve(text, size);
    if (size) memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_add_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char piece[1024]; /* nearly all fit, and so are formatted once */
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    size_t size = length > 0 ? (size_t)length : 0;
    if (size < sizeof piece) {
        text_add_bytes(text, piece, size);
    } else {
        reserve(text, size);
        (void)vsnprintf(text->bytes + text->size, size + 1, format, again);
        text->size += size;
    }
    va_end(again);
}

void text_add(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

void text_add_literal(Text *text, const char *string) {
    text_add(text, "\"");
    for (const char *at = string; *at; at++) {
        unsigned char c = (unsigned char)*at;
        bool trigraph = c == '?' && at > string && at[-1] == '?';
        if (c == '"' || c == '\\' || trigraph)
            text_add(text, "\\%c", c);
        else if (c == '\n' || c == '\t')
            text_add(text, "\\%c", c == '\n' ? 'n' : 't');
        else if (c < ' ' || c > '~')
            text_add(text, "\\%03o", c);
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

char *format(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

char *copy_bytes(Arena *arena, const void *bytes, size_t size) {
    char *copy = arena_new(arena, char, size + 1);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *replace_all(Arena *arena, const char *string, const char *old, const char *replacement) {
    Text text = {.arena = arena};
    for (const char *found = strstr(string, old); found; found = strstr(string, old)) {
        text_add_bytes(&text, string, (size_t)(found - string));
        text_add(&text, "%s", replacement);
        string = found + strlen(old);
    }
    text_add(&text, "%s", string);
    return text.bytes;
}

char *printable(Arena *arena, const char *string) {
    char *copy = format(arena, "%s", string);
    for (unsigned char *at = (unsigned char *)copy; *at; at++) {
        if ((*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f) *at = '?';
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) at[0] = at[1] = '?'; /* C1 controls in UTF-8 */
    }
    return copy;
}

Strings split(Arena *arena, const char *string, const char *separators) {
    Strings pieces = {0};
    for (string += strspn(string, separators); *string; string += strspn(string, separators)) {
        size_t size = strcspn(string, separators);
        list_add(arena, &pieces, copy_bytes(arena, string, size));
        string += size;
    }
    return pieces;
}

char *join(Arena *arena, Strings strings, const char *separator) {
    Text text = {.arena = arena};
    reserve(&text, 0);
    for (size_t i = 0; i < strings.count; i++) text_add(&text, "%s%s", i ? separator : "", strings.items[i]);
    return text.bytes;
}

const char *join_few(Arena *arena, Strings strings, size_t most) {
    size_t more = strings.count > most ? strings.count - most : 0;
    strings.count -= more;
    return format(arena, "%s%s", join(arena, strings, ", "),
                  more ? format(arena, " and %zu more", more) : "");
}

void strings_add(Arena *arena, Strings *strings, ...) {
    va_list arguments;
    va_start(arguments, strings);
    for (const char *next = va_arg(arguments, const char *); next; next = va_arg(arguments, const char *))
        list_add(arena, strings, next);
    va_end(arguments);
}

bool strings_contain(Strings strings, const char *string) {
    for (size_t i = 0; i < strings.count; i++)
        if (equal(strings.items[i], string)) return true;
    return false;
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings) {
    if (strings->count) qsort(strings->items, strings->count, sizeof(char *), compare_strings);
}

bool equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t size = strlen(string), suffix_size = strlen(suffix);
    return size >= suffix_size && equal(string + size - suffix_size, suffix);
}

bool has_stem(const char *name, const char *stem, char mark) {
    return starts_with(name, stem) && (!name[strlen(stem)] || name[strlen(stem)] == mark);
}

bool matches_pattern(const char *pattern, const char *string) {
    if (!string) return false;
    return strpbrk(pattern, "*?[") ? fnmatch(pattern, string, FNM_CASEFOLD) == 0
                                   : strcasestr(string, pattern) != NULL;
}

bool is_identifier(const char *string) {
    if (!*string || isdigit((unsigned char)*string)) return false;
    while (isalnum((unsigned char)*string) || *string == '_') string++;
    return !*string;
}

const char *skip_bom(const char *string) {
    return starts_with(string, "\xef\xbb\xbf") ? string + 3 : string;
}
