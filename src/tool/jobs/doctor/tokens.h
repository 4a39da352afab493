/* Cuts C and C++ into tokens, without comments and without preprocessing. It never fails, because a source
 * tree has files that no compiler would take. Tokens point into the text, which ends in a zero. */
#ifndef TEXPROBE_DOCTOR_TOKENS_H
#define TEXPROBE_DOCTOR_TOKENS_H

#include <stdbool.h>
#include <string.h>

typedef enum {
    TOKEN_END, /* of the text, or of a directive */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING, /* or a character */
    TOKEN_SIGN,
} TokenKind;

typedef struct {
    const char *start;
    unsigned size;
    TokenKind kind;
} Token;

/* Copy it to look ahead. */
typedef struct {
    const char *at;
    bool in_directive; /* the caller sets it, to get TOKEN_END at the end of the line */
} Lexer;

Token next_token(Lexer *lexer);

static inline Token peek_token(Lexer lexer) {
    return next_token(&lexer);
}

static inline bool token_is(Token token, const char *text) {
    return token.size == strlen(text) && memcmp(token.start, text, token.size) == 0;
}

#endif
