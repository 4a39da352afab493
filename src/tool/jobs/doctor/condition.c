#include "jobs/doctor/condition.h"

#include <stdlib.h>

typedef struct {
    bool is_known;
    long long number;
} Value;

static const Value UNKNOWN = {0};

typedef struct {
    Lexer lexer;
    Version toolkit;
    bool tests_version;
    int depth;
} Parser;

static Value known(long long number) {
    return (Value){true, number};
}

static bool accept(Parser *parser, const char *sign) {
    bool is_next = token_is(peek_token(parser->lexer), sign);
    if (is_next) next_token(&parser->lexer);
    return is_next;
}

static Value macro_value(Parser *parser, Token name) {
    Version toolkit = parser->toolkit;
    Value value = UNKNOWN;
    if (token_is(name, "CUDART_VERSION") || token_is(name, "CUDA_VERSION"))
        value = known(toolkit.major * 1000LL + toolkit.minor * 10LL);
    if (token_is(name, "__CUDACC_VER_MAJOR__")) value = known(toolkit.major);
    if (token_is(name, "__CUDACC_VER_MINOR__")) value = known(toolkit.minor);
    if (token_is(name, "TP_LEGACY")) value = known(1);
    parser->tests_version |= value.is_known;
    return value;
}

static Value read_expression(Parser *parser, int lowest);

static Value read_operand(Parser *parser) {
    enum { DEEPEST = 64 };
    Token token = next_token(&parser->lexer);
    if (token.kind == TOKEN_NUMBER) return known(strtoll(token.start, NULL, 0));
    if (++parser->depth > DEEPEST) return UNKNOWN;
    Value value = UNKNOWN;
    if (token_is(token, "(")) {
        value = read_expression(parser, 1);
        if (!accept(parser, ")")) value = UNKNOWN;
    } else if (token_is(token, "!")) {
        value = read_operand(parser);
        value.number = !value.number;
    } else if (token_is(token, "defined")) {
        value = read_operand(parser);
        value.number = 1;
    } else {
        value = macro_value(parser, token);
    }
    parser->depth--;
    return value;
}

/* 0 for what is no operator here. Arithmetic is none, so a condition that has some stays unknown. */
static int precedence(Token sign) {
    if (token_is(sign, "||")) return 1;
    if (token_is(sign, "&&")) return 2;
    if (token_is(sign, "==") || token_is(sign, "!=")) return 3;
    return token_is(sign, "<") || token_is(sign, "<=") || token_is(sign, ">") || token_is(sign, ">=") ? 4 : 0;
}

static Value apply(Token sign, Value left, Value right) {
    if (token_is(sign, "||") || token_is(sign, "&&")) {
        bool decisive = token_is(sign, "||"); /* one side with this value settles it */
        if ((left.is_known && !!left.number == decisive) || (right.is_known && !!right.number == decisive))
            return known(decisive);
        return left.is_known && right.is_known ? known(!decisive) : UNKNOWN;
    }
    if (!left.is_known || !right.is_known) return UNKNOWN;
    if (*sign.start == '!') return known(left.number != right.number);
    if (left.number == right.number) return known(sign.size == 2);
    return known(*sign.start == (left.number < right.number ? '<' : '>'));
}

static Value read_expression(Parser *parser, int lowest) {
    Value value = read_operand(parser);
    while (precedence(peek_token(parser->lexer)) >= lowest) {
        Token sign = next_token(&parser->lexer);
        value = apply(sign, value, read_expression(parser, precedence(sign) + 1));
    }
    return value;
}

Condition read_condition(Lexer lexer, Version toolkit) {
    Parser parser = {.lexer = lexer, .toolkit = toolkit};
    Value value = read_expression(&parser, 1);
    bool is_whole = peek_token(parser.lexer).kind == TOKEN_END;
    return (Condition){value.is_known && is_whole, value.number != 0, parser.tests_version};
}
