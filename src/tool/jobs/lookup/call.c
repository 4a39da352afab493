#include "jobs/lookup/call.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define EXAMPLE "Write a call as in 'tex2D<float4>', in quotes."

static const char *trimmed(Arena *arena, const char *start, const char *end) {
    while (start < end && strchr(SPACES, *start)) start++;
    while (start < end && strchr(SPACES, end[-1])) end--;
    return copy_bytes(arena, start, (size_t)(end - start));
}

static const char *fixed_width_name(const char *word) {
    static const char *const names[][2] = {
        {"int8_t", "schar"}, {"uint8_t", "uchar"}, {"int16_t", "short"},    {"uint16_t", "ushort"},
        {"int32_t", "int"},  {"uint32_t", "uint"}, {"int64_t", "longlong"}, {"uint64_t", "ulonglong"},
    };
    for (size_t i = 0; i < COUNT(names); i++)
        if (equal(word, names[i][0])) return names[i][1];
    return word;
}

const char *spell_type(Arena *arena, const char *text) {
    Strings ignored =
        split(arena, "const volatile struct static inline return auto std cuda tp __device__", " ");
    Strings words = split(arena, text, SPACES ":"), others = {0};
    const char *sign = NULL, *size = "";
    bool has_int = false;
    FOR_EACH(word, words) {
        if (equal(*word, "unsigned") || equal(*word, "signed"))
            sign = *word;
        else if (equal(*word, "char") || equal(*word, "short") || equal(*word, "long"))
            size = equal(size, "long") && equal(*word, "long") ? "longlong" : *word;
        else if (equal(*word, "int"))
            has_int = true;
        else if (!strings_contain(ignored, *word))
            list_add(arena, &others, fixed_width_name(*word));
    }
    if (!sign && !*size && !has_int) return others.count ? join(arena, others, " ") : NULL;
    if (others.count) return join(arena, words, " ");
    const char *prefix = equal(sign, "unsigned") ? "u" : sign && equal(size, "char") ? "s" : "";
    return format(arena, "%s%s", prefix, *size ? size : "int");
}

/* The first of `marks` that stands outside all brackets, or else the end of the text. */
static const char *find_outside(const char *at, const char *marks) {
    for (size_t depth = 0; *at && (depth || !strchr(marks, *at)); at++) {
        if (strchr("([{", *at)) depth++;
        if (strchr(")]}", *at) && depth) depth--;
        /* Between a template's arguments, as in "lerp<float, 2>(x)", a comma parts nothing. */
        size_t inside = *at == '<' ? 1 + strspn(at + 1, WORD SPACES ",:") : 0;
        if (inside && starts_with(at + inside, ">(")) at += inside;
    }
    return at;
}

/* `at` is the opening parenthesis. What follows the closing one, such as ".x;", makes no difference. */
static bool read_arguments(Arena *arena, const char *at, Query *query, Error *error) {
    do {
        const char *start = at + 1;
        at = find_outside(start, ",)]}");
        if (*at != ',' && *at != ')')
            return fail(error, "the arguments of %.100s have no closing \")\". " EXAMPLE, query->name);
        list_add(arena, &query->arguments, trimmed(arena, start, at));
    } while (*at == ',');
    const char *first = query->arguments.items[0];
    if ((query->arguments.count == 1 && !*first) || strings_contain(query->arguments, "..."))
        query->arguments = (Strings){0};
    if (strings_contain(query->arguments, ""))
        return fail(error, "an argument of %.100s is empty. Fill it in, or leave them all out.", query->name);

    const char *maker = starts_with(first, "make_") ? first + strlen("make_") : first + (*first == '(');
    size_t size = strspn(maker, WORD " ");
    if (maker[size] && strchr("(){", maker[size]) && !query->implied_type)
        query->implied_type = spell_type(arena, copy_bytes(arena, maker, size));
    return true;
}

/* Moves past "float4 texel =" or "sum +=". */
static const char *skip_assignment(Arena *arena, const char *text, Query *query) {
    const char *sign = find_outside(text, "=");
    if (!*sign) return text;
    Strings words = split(arena, copy_bytes(arena, text, (size_t)(sign - text)), SPACES);
    if (words.count >= 2 && is_identifier(words.items[words.count - 1])) {
        words.count--;
        query->implied_type = spell_type(arena, join(arena, words, " "));
    }
    return sign + 1;
}

static bool parse_call(Arena *arena, const char *whole, Query *query, Error *error) {
    const char *text = skip_assignment(arena, whole, query);
    const char *at = text + strspn(text, WORD SPACES ":"), *end = at;
    while (end > text && strchr(SPACES, end[-1])) end--;
    const char *start = end;
    while (start > text && strchr(WORD, start[-1])) start--;
    query->name = trimmed(arena, start, end);
    if (!is_identifier(query->name))
        return fail(error, "\"%.200s\" is not a call, an opcode or a file. " EXAMPLE, whole);
    const char *result = spell_type(arena, trimmed(arena, text, start));
    if (result && !equal(result, "void")) query->implied_type = result;

    if (*at == '<') {
        const char *close = at + 1 + strcspn(at + 1, "<>()=");
        if (*close != '>')
            return fail(error, "the type of %.100s has no closing \">\". " EXAMPLE, query->name);
        query->type = spell_type(arena, trimmed(arena, at + 1, close));
        if (equal(query->type, "T")) query->type = NULL; /* as the toolkit's own declarations have it */
        at = close + 1 + strspn(close + 1, SPACES);
    }
    if (*at == '(') return read_arguments(arena, at, query, error);
    return !at[strspn(at, SPACES ";")] ||
           fail(error, "did not expect \"%.40s\" after %.100s. " EXAMPLE, at, query->name);
}

/* The opcode of a line of PTX, after any brace, declaration and guard; or NULL. */
static const char *find_opcode(Arena *arena, const char *text) {
    if (strpbrk(text, "<(=")) return NULL;
    text += strspn(text, SPACES "{\"");
    if (starts_with(text, ".reg") && strchr(text, ';')) text = strchr(text, ';') + 1;
    text += strspn(text, SPACES);
    if (*text == '@') text += strcspn(text, SPACES);
    text += strspn(text, SPACES);
    if (!isalpha((unsigned char)*text) || text[strspn(text, WORD)] != '.') return NULL;
    char *opcode = copy_bytes(arena, text, strspn(text, WORD "."));
    for (char *at = opcode; *at; at++) *at = (char)tolower((unsigned char)*at);
    return opcode;
}

static const char *without_comments(Arena *arena, const char *at) {
    Text text = {.arena = arena};
    while (*at) {
        if (starts_with(at, "//")) {
            at += strcspn(at, "\n");
        } else if (starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
            text_add(&text, " ");
        } else {
            text_add_bytes(&text, at++, 1);
        }
    }
    return text_string(&text);
}

bool query_parse(Arena *arena, const char *text, Query *query, Error *error) {
    *query = (Query){0};
    text = without_comments(arena, text);
    const char *opcode = find_opcode(arena, text), *intrinsic = strcasestr(text, "llvm.nvvm.");
    if (intrinsic) {
        query->kind = QUERY_INTRINSIC;
        query->name = copy_bytes(arena, intrinsic, strspn(intrinsic, WORD "."));
    } else if (opcode && (starts_with(opcode, "nvvm.") || starts_with(opcode, "llvm."))) {
        query->kind = QUERY_INTRINSIC;
        query->name = format(arena, "%s%s", starts_with(opcode, "nvvm.") ? "llvm." : "", opcode);
    } else if (opcode) {
        *query = (Query){.kind = QUERY_OPCODE, .name = opcode, .has_predicate = strchr(text, '|')};
    } else {
        return parse_call(arena, text, query, error);
    }
    return true;
}

Strings query_parts(Arena *arena, const char *line) {
    enum { MOST_PARTS = 200 };
    Strings parts = {0};
    const char *at = without_comments(arena, line);
    while (*(at += strcspn(at, WORD)) && parts.count < MOST_PARTS) {
        const char *start = at, *end = at += strspn(at, WORD);
        if (*end == '.') end += strcspn(end, ";\"`");
        if (*end == '<') end += strcspn(end, ">");
        if (*end == '>') end++;
        if (*end == '(') end = find_outside(end + 1, ")");
        list_add(arena, &parts, copy_bytes(arena, start, (size_t)(end - start) + (*end == ')')));
    }
    return parts;
}

const char *query_print(Arena *arena, const Query *query) {
    Text text = {.arena = arena};
    text_add(&text, "%s%s", query->name, query->has_predicate ? " |" : "");
    if (query->type) text_add(&text, "<%s>", query->type);
    if (query->arguments.count) text_add(&text, "(%s)", join(arena, query->arguments, ", "));
    return text.bytes;
}
