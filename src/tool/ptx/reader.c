/* A statement ends at its semicolon, but for three kinds: a label ends at its colon, a few directives such as
 * .loc end with their line, and the head of a function ends at the brace that opens its body. Any other brace
 * that starts a statement opens a block, and one inside a statement is a vector or an initialiser. */
#include "ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n\f\v"

typedef struct {
    Arena *arena;
    const char *text, *at;
    bool is_inline_asm;
    LIST(PtxPlace *) places; /* every .loc so far, because .file may come last */
    size_t first_place;      /* of the function in hand */
} Reader;

static const char *past_string(const char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++) at += *at == '\\' && at[1];
    return at + (*at == '"');
}

static bool skip_comment(Reader *reader) {
    const char *at = reader->at;
    if (*at != '/' || (at[1] != '/' && at[1] != '*')) return false;
    if (starts_with(at, "// begin inline asm")) reader->is_inline_asm = true;
    if (starts_with(at, "// end inline asm")) reader->is_inline_asm = false;
    const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    reader->at = end ? end + 2 : at + strcspn(at, at[1] == '/' ? "\n" : "");
    return true;
}

static void skip_blanks(Reader *reader) {
    do reader->at += strspn(reader->at, SPACES);
    while (skip_comment(reader));
}

static size_t name_size(const char *at) {
    size_t size = 0;
    while (isalnum((unsigned char)at[size]) || (at[size] && strchr("_$%=", at[size]))) size++;
    return size;
}

/* Reads up to one of `ends`, which it leaves unread. White space and comments become one space. */
static const char *read_until(Reader *reader, const char *ends) {
    char *bytes = NULL;
    /* The first pass measures, so that a module of many megabytes costs little more than its size. */
    for (Reader start = *reader;; *reader = start) {
        size_t size = 0;
        bool needs_space = false;
        while (*reader->at && !strchr(ends, *reader->at)) {
            const char *at = reader->at;
            if (skip_comment(reader) || isspace((unsigned char)*at)) {
                reader->at += reader->at == at;
                needs_space = size > 0;
                continue;
            }
            reader->at = *at == '"' ? past_string(at) : at + 1;
            if (bytes && needs_space) bytes[size] = ' ';
            if (bytes) memcpy(bytes + size + needs_space, at, (size_t)(reader->at - at));
            size += needs_space + (size_t)(reader->at - at);
            needs_space = false;
        }
        if (bytes) return bytes;
        bytes = arena_new(reader->arena, char, size + 1);
    }
}

static bool is_directive(const char *at, const char *name) {
    return starts_with(at, name) && !name_size(at + strlen(name));
}

static Strings split_operands(Arena *arena, const char *at) {
    Strings operands = {0};
    while (*(at += strspn(at, ", "))) {
        const char *start = at;
        for (int depth = 0; *at && (depth > 0 || *at != ','); at = *at == '"' ? past_string(at) : at + 1)
            depth += (strchr("{[(", *at) != NULL) - (strchr("}])", *at) != NULL);
        list_add(arena, &operands, copy_bytes(arena, start, (size_t)(at - start) - (at[-1] == ' ')));
    }
    return operands;
}

static PtxPlace read_numbers(const char *text) {
    char *end;
    PtxPlace place = {.file_number = (unsigned)strtoul(text, &end, 10)};
    place.place.line = (unsigned)strtoul(end, &end, 10);
    place.place.column = (unsigned)strtoul(end, &end, 10);
    return place;
}

static PtxPlace *add_place(Reader *reader, PtxPlace place) {
    PtxPlace *kept = arena_new(reader->arena, PtxPlace, 1);
    *kept = place;
    list_add(reader->arena, &reader->places, kept);
    return kept;
}

/* `inlined_at` names only the nearest call. If that was inlined too, an earlier .loc for it says where. */
static const PtxPlace *find_call(Reader *reader, PtxPlace call) {
    for (size_t i = reader->places.count; i-- > reader->first_place;) {
        const PtxPlace *known = reader->places.items[i];
        if (known->file_number == call.file_number && known->place.line == call.place.line &&
            known->place.column == call.place.column)
            return known;
    }
    return add_place(reader, call);
}

/* ".loc 1 20 5", or ".loc 2 88 3, function_name $L__info_string0, inlined_at 1 20 5" */
static const PtxPlace *read_place(Reader *reader) {
    const char *text = read_until(reader, "\n"), *call = strstr(text, "inlined_at");
    PtxPlace place = read_numbers(text + strlen(".loc"));
    if (call) place.inlined_at = find_call(reader, read_numbers(call + strlen("inlined_at")));
    return add_place(reader, place);
}

static void read_instruction(Reader *reader, PtxStatement *statement) {
    const char *at = read_until(reader, ";");
    if (*at == '@') {
        at += 1 + strspn(at + 1, " ");
        statement->is_negated = *at == '!';
        at += strspn(at, "! ");
        statement->guard = copy_bytes(reader->arena, at, strcspn(at, " "));
        at += strlen(statement->guard);
        at += *at == ' ';
    }
    statement->kind = *at == '.' ? PTX_DIRECTIVE : PTX_INSTRUCTION;
    statement->text = at;
    statement->opcode = copy_bytes(reader->arena, at, strcspn(at, "{[( "));
    statement->operands = split_operands(reader->arena, at + strlen(statement->opcode));
}

static PtxStatement read_statement(Reader *reader) {
    const char *at = reader->at, *colon = at + name_size(at);
    PtxStatement statement = {.opcode = "",
                              .text = "",
                              .offset = (size_t)(at - reader->text),
                              .is_inline_asm = reader->is_inline_asm};
    colon += strspn(colon, " \t");
    if (*at == '{' || *at == '}') {
        statement.kind = *reader->at++ == '{' ? PTX_BLOCK_START : PTX_BLOCK_END;
    } else if (name_size(at) && *colon == ':' && colon[1] != ':') {
        statement.kind = PTX_LABEL;
        statement.opcode = statement.text = copy_bytes(reader->arena, at, name_size(at));
        reader->at = colon + 1;
    } else {
        read_instruction(reader, &statement);
    }
    return statement;
}

/* With `is_body`, it stops past the brace that closes the block which it starts in. */
static PtxStatements read_statements(Reader *reader, bool is_body) {
    PtxStatements statements = {0};
    const PtxPlace *place = NULL;
    reader->first_place = reader->places.count;
    for (int depth = 0; skip_blanks(reader), *reader->at;) {
        if (*reader->at == ';') {
            reader->at++;
        } else if (is_directive(reader->at, ".loc")) {
            place = read_place(reader);
        } else {
            PtxStatement statement = read_statement(reader);
            statement.place = place;
            depth += (statement.kind == PTX_BLOCK_START) - (statement.kind == PTX_BLOCK_END);
            if (is_body && depth < 0) break;
            list_add(reader->arena, &statements, statement);
        }
    }
    return statements;
}

PtxStatements ptx_read_statements(Arena *arena, const char *code) {
    return read_statements(&(Reader){.arena = arena, .text = code, .at = code}, false);
}

static void read_modifier(const char *word, PtxVariable *variable) {
    static const char spaces[] = " reg sreg param local shared global const tex ";
    const char *known = strstr(spaces, word);
    if (known && known[-1] == ' ' && known[strlen(word)] == ' ') {
        if (!variable->space) variable->space = word; /* ".param .u64 .ptr .global" has two */
    } else if (*word == 'v' && isdigit((unsigned char)word[1])) {
        variable->lanes = (unsigned)strtoul(word + 1, NULL, 10);
    } else if (variable->space && !variable->type && !equal(word, "align")) {
        variable->type = word;
    }
}

PtxVariables ptx_variables(Arena *arena, const char *directive) {
    PtxVariables variables = {0};
    PtxVariable kind = {.lanes = 1};
    const char *at = directive;
    for (size_t size; *at == '.' || isdigit((unsigned char)*at); at += size + strspn(at + size, " ")) {
        size = 1 + strcspn(at + 1, ". %");
        if (*at == '.' && size > 1) read_modifier(copy_bytes(arena, at + 1, size - 1), &kind);
    }
    Strings names = split_operands(arena, kind.type ? at : "");
    FOR_EACH(name, names) {
        PtxVariable variable = kind;
        variable.name = copy_bytes(arena, *name, strcspn(*name, "<[= "));
        const char *rest = *name + strlen(variable.name);
        rest += *rest == ' ';
        if (*rest == '<') variable.run = strtoul(rest + 1, NULL, 0);
        if (*rest == '[') variable.length = strtoul(rest + 1, NULL, 0);
        list_add(arena, &variables, variable);
    }
    return variables;
}

/* Reads "(.param .u64 a, .reg .f32 b)", if that comes next. */
static PtxVariables read_parameters(Arena *arena, const char **at) {
    PtxVariables parameters = {0};
    *at += strspn(*at, " ");
    if (**at != '(') return parameters;
    size_t size = strcspn(*at, ")");
    Strings declarations = split_operands(arena, copy_bytes(arena, *at + 1, size - 1));
    FOR_EACH(declaration, declarations) {
        PtxVariables one = ptx_variables(arena, *declaration);
        if (one.count) list_add(arena, &parameters, one.items[0]);
    }
    *at += size + strspn(*at + size, ") ");
    return parameters;
}

/* What follows the directive `name` in a head such as ".visible .entry k()"; or NULL. */
static const char *after_directive(const char *head, const char *name) {
    const char *at = strstr(head, name);
    return at && is_directive(at, name) ? at + strlen(name) : NULL;
}

/* `at` is in its head, past .entry or .func. */
static PtxFunction read_function(Reader *reader, const char *at, PtxFunction function) {
    if (starts_with(at, " .attribute(")) at += strcspn(at, ")") + strspn(at + strcspn(at, ")"), ")");
    function.results = read_parameters(reader->arena, &at);
    function.name = copy_bytes(reader->arena, at, name_size(at));
    at += name_size(at);
    function.parameters = read_parameters(reader->arena, &at);
    function.is_defined = *reader->at == '{';
    if (*reader->at) reader->at++;
    if (function.is_defined) function.statements = read_statements(reader, true);
    function.end = (size_t)(reader->at - reader->text);
    return function;
}

static void read_declaration(Reader *reader, PtxModule *module) {
    size_t start = (size_t)(reader->at - reader->text);
    const char *head = read_until(reader, ";{");
    const char *kernel = after_directive(head, ".entry"), *function = after_directive(head, ".func");
    if (kernel || function) {
        list_add(reader->arena, &module->functions,
                 read_function(reader, kernel ? kernel : function,
                               (PtxFunction){.is_kernel = kernel != NULL, .start = start}));
        return;
    }
    PtxVariables variables = ptx_variables(reader->arena, head);
    FOR_EACH(variable, variables) list_add(reader->arena, &module->variables, *variable);
    read_until(reader, starts_with(head, ".section") ? "}" : ";");
    if (*reader->at) reader->at++;
}

/* `line` is `.file 1 "kernel.cu"`, and may go on with a time and a size. */
static void name_file(Reader *reader, const char *line) {
    unsigned long number = strtoul(line + strlen(".file"), NULL, 10);
    Text name = {.arena = reader->arena};
    const char *at = strchr(line, '"');
    for (at = at ? at + 1 : ""; *at && *at != '"'; at++) {
        bool is_octal = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        at += *at == '\\' && at[1];
        char byte = (char)(is_octal ? (at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0') : *at);
        at += is_octal ? 2 : 0;
        text_add_bytes(&name, &byte, 1);
    }
    FOR_EACH(place, reader->places) {
        if ((*place)->file_number == number) (*place)->place.file = text_string(&name);
    }
}

/* "sm_90" for ".target sm_90, debug" */
static const char *read_setting(Reader *reader) {
    Strings words = split(reader->arena, read_until(reader, "\n"), " ,");
    return words.count > 1 ? words.items[1] : NULL;
}

PtxModule ptx_read_module(Arena *arena, const char *text) {
    Reader reader = {.arena = arena, .text = text, .at = skip_bom(text)};
    PtxModule module = {0};
    Strings files = {0};
    while (skip_blanks(&reader), *reader.at) {
        if (is_directive(reader.at, ".version"))
            module.version = read_setting(&reader);
        else if (is_directive(reader.at, ".target"))
            module.target = read_setting(&reader);
        else if (is_directive(reader.at, ".address_size"))
            read_setting(&reader);
        else if (is_directive(reader.at, ".file"))
            list_add(arena, &files, read_until(&reader, "\n"));
        else
            read_declaration(&reader, &module);
    }
    FOR_EACH(line, files) name_file(&reader, *line);
    return module;
}

const PtxFunction *ptx_function(const PtxModule *module, const char *name) {
    FOR_EACH(function, module->functions) {
        if (function->is_defined && equal(function->name, name)) return function;
    }
    return NULL;
}

Strings ptx_operand_words(Arena *arena, const char *operand) {
    return split(arena, operand, "{}[](),|+!" SPACES);
}

Strings ptx_statements(Arena *arena, const char *code) {
    PtxStatements statements = ptx_read_statements(arena, code);
    Strings texts = {0};
    FOR_EACH(at, statements) {
        if (at->kind > PTX_DIRECTIVE) continue;
        list_add(arena, &texts,
                 at->guard ? format(arena, "@%s%s %s", at->is_negated ? "!" : "", at->guard, at->text)
                           : at->text);
    }
    return texts;
}
