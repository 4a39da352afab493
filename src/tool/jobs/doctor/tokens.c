#include "jobs/doctor/tokens.h"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_name_letter(char letter) {
    return (unsigned)((letter | 0x20) - 'a') < 26 || letter == '_' || is_digit(letter);
}

/* The bytes of a backslash and the line end after it, or 0. */
static size_t continuation(const char *at) {
    if (*at != '\\') return 0;
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static const char *after(const char *at, const char *closing) {
    const char *found = strstr(at, closing);
    return found ? found + strlen(closing) : at + strlen(at);
}

static const char *end_of_line_comment(const char *at) {
    for (;; at++) {
        at = strchrnul(at, '\n');
        if (!*at || at[at[-1] == '\r' ? -2 : -1] != '\\') return at;
    }
}

static const char *skip_space(const char *at, bool in_directive) {
    for (;;) {
        while (*at && (unsigned char)*at <= ' ' && !(in_directive && *at == '\n')) at++;
        if (*at == '/' && at[1] == '*')
            at = after(at + 2, "*/");
        else if (*at == '/' && at[1] == '/')
            at = end_of_line_comment(at);
        else if (continuation(at))
            at += continuation(at);
        else
            return at;
    }
}

/* One that is not closed ends with its line, as an apostrophe in the text of an #error must. */
static const char *end_of_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += continuation(at) ? continuation(at) : *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* `at` is the quote of R"mark( ... )mark". */
static const char *end_of_raw(const char *at) {
    char closing[20] = ")";
    size_t size = strcspn(at + 1, "( \n");
    if (size > 16 || at[1 + size] != '(') return end_of_quoted(at);
    memcpy(closing + 1, at + 1, size);
    closing[1 + size] = '"';
    return after(at + 2 + size, closing);
}

static bool is_two_letter_sign(const char *at) {
    switch (*at) {
    case '-': return at[1] == '>';
    case ':':
    case '&':
    case '|': return at[1] == *at;
    case '<':
    case '>': return at[1] == '=' || at[1] == *at;
    case '=':
    case '!': return at[1] == '=';
    default: return false;
    }
}

Token next_token(Lexer *lexer) {
    const char *start = skip_space(lexer->at, lexer->in_directive), *at = start;
    TokenKind kind = TOKEN_SIGN;
    if (is_digit(*at)) {
        kind = TOKEN_NUMBER;
        while (is_name_letter(*at) || *at == '.' || (*at == '\'' && is_name_letter(at[1]))) at++;
    } else if (is_name_letter(*at)) {
        while (is_name_letter(*at)) at++;
        kind = *at == '"' && at[-1] == 'R' && at - start <= 3 ? TOKEN_STRING : TOKEN_NAME;
        if (kind == TOKEN_STRING) at = end_of_raw(at);
    } else if (*at == '"' || *at == '\'') {
        kind = TOKEN_STRING;
        at = end_of_quoted(at);
    } else if (!*at || *at == '\n') {
        kind = TOKEN_END;
    } else {
        at += is_two_letter_sign(at) ? 2 : 1;
    }
    lexer->at = at;
    return (Token){start, (unsigned)(at - start), kind};
}
