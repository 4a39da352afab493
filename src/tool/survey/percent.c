#include "survey/percent.h"

#include <ctype.h>
#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The preprocessor's line marks count as space. */
static const char *skip_space(const char *at) {
    for (at += strspn(at, " \t\r\n"); *at == '#'; at += strspn(at, " \t\r\n")) at += strcspn(at, "\n");
    return at;
}

/* `at` is at a string's opening quote, or at the R of a raw one. Returns what follows the string. */
static const char *skip_string(Arena *arena, const char *at) {
    if (*at == 'R') {
        const char *closing = format(arena, ")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
        const char *end = strstr(at, closing);
        return end ? end + strlen(closing) : at + strlen(at);
    }
    for (at++; *at && *at != '"'; at++) at += *at == '\\' && at[1];
    return at + (*at != '\0');
}

/* `at` follows the keyword of an asm. Returns where its template ends; or NULL if it has no operands, for
 * then both compilers leave the template as it is. */
static const char *template_end(Arena *arena, const char *at) {
    for (at = skip_space(at); strspn(at, WORD);) at = skip_space(at + strspn(at, WORD));
    if (*at != '(') return NULL;
    for (at = skip_space(at + 1); *at == '"' || starts_with(at, "R\"");)
        at = skip_space(skip_string(arena, at));
    return *at == ':' ? at : NULL;
}

/* `at` follows a percent sign. One letter before a digit or a bracket is an operand's modifier. */
static bool is_register_name(const char *at) {
    return (isalpha((unsigned char)*at) || *at == '_') && !isdigit((unsigned char)at[1]) && at[1] != '[';
}

static void add_template(Text *text, const char *at, const char *end) {
    for (; at < end; at++) {
        bool is_pair = starts_with(at, "%%");
        text_add_bytes(text, at, 1);
        if (is_pair || (*at == '%' && is_register_name(at + 1))) text_add(text, "%%");
        at += is_pair;
    }
}

static bool is_asm_keyword(const char *at, size_t size) {
    static const char *const keywords[] = {"asm", "__asm", "__asm__"};
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (strlen(keywords[i]) == size && starts_with(at, keywords[i])) return true;
    return false;
}

Text percents_doubled(Arena *arena, const char *source) {
    Text text = {.arena = arena};
    const char *copied = source;
    for (const char *at = source; *at; at += strcspn(at, WORD)) {
        size_t size = strspn(at, WORD);
        const char *end = is_asm_keyword(at, size) ? template_end(arena, at + size) : NULL;
        if (!end) {
            at += size;
            continue;
        }
        text_add_bytes(&text, copied, (size_t)(at - copied));
        add_template(&text, at, end);
        copied = at = end;
    }
    text_add_bytes(&text, copied, strlen(copied));
    return text;
}
