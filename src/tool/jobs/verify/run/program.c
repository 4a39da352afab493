#include "jobs/verify/run/program.h"

#include "jobs/verify/run/memory.h"
#include "ptx/instruction.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { VARIABLE_SPACING = 1 << 20 };

typedef struct Scope {
    const struct Scope *outer;
    LIST(struct Declared) variables;
    LIST(struct Label) labels;
} Scope;

typedef struct Declared {
    PtxVariable variable;
    Term first;
} Declared;

typedef struct Label {
    const char *name;
    size_t position;
    Strings table; /* the labels that a .branchtargets after it lists */
} Label;

typedef struct {
    Arena *arena;
    Program *program;
    Routine *routine;
    LIST(const Scope *) scopes; /* of each Code */
} Decoder;

static uint64_t digest_of(const char *text) {
    uint64_t digest = 0;
    while (*text) digest = mix(digest, (unsigned char)*text++);
    return digest;
}

static void declare(Decoder *decoder, Scope *scope, const PtxVariable *variable) {
    Term first = {
        .kind = TERM_REGISTER, .bits = decoder->routine->register_count, .type = ptx_type(variable->type)};
    if (equal(variable->space, "reg")) {
        decoder->routine->register_count += (variable->run ? variable->run : 1) * variable->lanes;
    } else {
        first.kind = TERM_VARIABLE;
        first.bits = AREA_PRIVATE + decoder->program->variable_count++ * VARIABLE_SPACING;
        first.size = (variable->length ? variable->length : 1) * variable->lanes * first.type.width / 8;
    }
    list_add(decoder->arena, &scope->variables, (Declared){*variable, first});
}

/* Adds the register or the variable that `word` names, if `declared` has it. A vector is all its lanes. */
static bool add_declared(Arena *arena, const Declared *declared, const char *word, Operand *operand) {
    const PtxVariable *variable = &declared->variable;
    if (!starts_with(word, variable->name)) return false;
    char *rest = (char *)word + strlen(variable->name);
    if (variable->run && !isdigit((unsigned char)*rest)) return false;
    size_t number = variable->run ? strtoul(rest, &rest, 10) : 0;
    const char *lane = *rest == '.' && rest[1] && !rest[2] ? strchr("xyzwrgba", rest[1]) : NULL;
    if ((*rest && *rest != '.') || (variable->run && number >= variable->run)) return false;
    if (*rest && !lane) operand->modifiers = mix(operand->modifiers, digest_of(rest));
    for (unsigned i = 0; i < (declared->first.kind == TERM_REGISTER ? variable->lanes : 1); i++) {
        Term term = declared->first;
        term.bits += number * variable->lanes + i;
        if (!lane || *lane == "xyzw"[i % 4] || *lane == "rgba"[i % 4]) list_add(arena, &operand->terms, term);
    }
    return true;
}

/* A word that is neither declared nor a number is the same on both sides, so a digest of it will do. */
static void add_term(Arena *arena, const Scope *scope, const char *word, Operand *operand) {
    bool is_negative = *word == '-' && !isdigit((unsigned char)word[1]);
    operand->modifiers += is_negative;
    for (; scope; scope = scope->outer)
        for (size_t i = scope->variables.count; i--;)
            if (add_declared(arena, &scope->variables.items[i], word + is_negative, operand)) return;
    bool is_float = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    char *end;
    uint64_t number = is_float ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
    bool is_number = end > word && (!*end || equal(end, "U"));
    list_add(arena, &operand->terms,
             (Term){.kind = *word == '%' ? TERM_SPECIAL : TERM_CONSTANT,
                    .bits = is_number ? number : digest_of(word)});
}

static Operand read_operand(Arena *arena, const Scope *scope, const char *text) {
    Operand operand = {.is_address = *text == '[',
                       .is_sum = strchr(text, '+'),
                       .is_pair = strchr(text, '|'),
                       .is_negated = *text == '!'};
    Strings words = ptx_operand_words(arena, text);
    FOR_EACH(word, words) add_term(arena, scope, *word, &operand);
    return operand;
}

static const Label *find_label(const Scope *scope, const char *name) {
    for (; scope; scope = scope->outer) {
        FOR_EACH(label, scope->labels) {
            if (equal(label->name, name)) return label;
        }
    }
    return NULL;
}

/* A label that is nowhere leads past the end. */
static void read_targets(Arena *arena, const Scope *scope, Code *code) {
    Strings names = code->statement->operands;
    const Label *table = names.count == 2 ? find_label(scope, names.items[1]) : NULL;
    if (table) names = table->table;
    FOR_EACH(name, names) {
        const Label *label = find_label(scope, *name);
        list_add(arena, &code->targets, label ? label->position : SIZE_MAX);
    }
}

/* "call (results), name, (arguments)", where each list may be missing. */
static void read_call(Arena *arena, const Scope *scope, Code *code) {
    const char *lists[2] = {"", ""};
    FOR_EACH(text, code->statement->operands) {
        if (**text == '(')
            lists[code->callee != NULL] = *text;
        else if (!code->callee)
            code->callee = *text;
    }
    code->operands = (Operands){0};
    for (size_t i = 0; i < COUNT(lists); i++)
        list_add(arena, &code->operands, read_operand(arena, scope, lists[i]));
}

static bool is_one_of(const char *opcode, const char *names) {
    size_t size = strcspn(opcode, ".");
    for (const char *at = names; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strncmp(at, opcode, size) == 0 && (at[size] == ' ' || !at[size])) return true;
    return false;
}

static bool is_ordered(const char *opcode) {
    static const char *const modifiers[] = {"volatile", "relaxed", "acquire", "release", "mmio", "cv"};
    for (size_t i = 0; i < COUNT(modifiers); i++)
        if (ptx_has_modifier(opcode, modifiers[i])) return true;
    return false;
}

/* A generic address may be known to be global, and the sign of a type matters to few instructions. */
static uint64_t opcode_digest(Arena *arena, const char *opcode) {
    bool is_blind = is_one_of(opcode, "ld st");
    bool is_signless = is_one_of(opcode, "atom red redux") && !ptx_has_modifier(opcode, "min") &&
                       !ptx_has_modifier(opcode, "max");
    Strings words = split(arena, opcode, ".");
    uint64_t digest = 0;
    FOR_EACH(word, words) {
        PtxType type = ptx_type(*word);
        bool is_width = type.width && (is_blind || (is_signless && !type.is_float));
        if (!equal(*word, "global")) digest = mix(digest, is_width ? type.width : digest_of(*word));
    }
    return digest;
}

static bool has_special(Operands operands) {
    FOR_EACH(operand, operands) {
        FOR_EACH(term, operand->terms) {
            if (term->kind == TERM_SPECIAL) return true;
        }
    }
    return false;
}

/* Nearly every instruction writes its first operand, unless that is an address. */
static bool has_result(const Code *code) {
    const char *opcode = code->statement->opcode;
    if (!code->operands.count || code->operands.items[0].is_address) return false;
    if (is_one_of(opcode, "bar barrier")) return ptx_has_modifier(opcode, "red");
    return code->operands.count > 1 || is_one_of(opcode, "activemask stacksave");
}

static Action action_of(const Code *code) {
    const char *opcode = code->statement->opcode;
    bool moves = code->operands.count >= 2 && !strstr(opcode, "b128") && !strstr(opcode, "async") &&
                 !strstr(opcode, "bulk");
    if (is_one_of(opcode, "bra brx")) return DO_BRANCH;
    if (is_one_of(opcode, "call")) return DO_CALL;
    if (is_one_of(opcode, "ret")) return DO_RETURN;
    if (moves && is_one_of(opcode, "ld ldu")) return DO_LOAD;
    if (moves && is_one_of(opcode, "st")) return DO_STORE;
    return code->operator.compute && !has_special(code->operands) ? DO_COMPUTE : DO_OTHER;
}

static void decode(Arena *arena, const Scope *scope, Code *code) {
    const PtxStatement *statement = code->statement;
    const char *opcode = statement->opcode;
    FOR_EACH(text, statement->operands) list_add(arena, &code->operands, read_operand(arena, scope, *text));
    Operand guard = read_operand(arena, scope, statement->guard ? statement->guard : "1");
    if (guard.terms.count) code->guard = guard.terms.items[0];
    code->operator = operator_find(arena, opcode, code->operands.count - 1);
    code->action = action_of(code);
    if (code->action == DO_BRANCH) read_targets(arena, scope, code);
    if (code->action == DO_CALL) read_call(arena, scope, code);
    if (code->action == DO_COMPUTE || code->action == DO_BRANCH) return;

    bool has_address = strchr(statement->text, '[');
    code->operator.type = opcode_type(arena, opcode, 0);
    code->has_result = has_result(code);
    code->is_effect = code->action == DO_LOAD || code->action == DO_STORE
                          ? is_ordered(opcode)
                          : !code->has_result || is_one_of(opcode, "bar barrier") ||
                                (has_address && !is_one_of(opcode, "ld ldmatrix tex tld4 txq suld suq"));
    code->is_access = code->is_effect || has_address || ptx_has_modifier(opcode, "sync");
    code->opcode_digest = opcode_digest(arena, opcode);
    FOR_EACH(operand, code->operands) {
        if (operand->modifiers)
            code->opcode_digest =
                mix(code->opcode_digest, mix((uint64_t)(operand - code->operands.items), operand->modifiers));
    }
}

/* Returns the scope of the next statement. */
static Scope *add_statement(Decoder *decoder, Scope *scope, const PtxStatement *statement) {
    Arena *arena = decoder->arena;
    if (statement->kind == PTX_BLOCK_START) {
        Scope *inner = arena_new(arena, Scope, 1);
        inner->outer = scope;
        return inner;
    }
    if (statement->kind == PTX_BLOCK_END) return scope->outer ? (Scope *)scope->outer : scope;
    if (statement->kind == PTX_LABEL) {
        list_add(arena, &scope->labels,
                 (Label){.name = statement->opcode, .position = decoder->routine->code.count});
    } else if (statement->kind == PTX_INSTRUCTION) {
        list_add(arena, &decoder->routine->code, (Code){.statement = statement});
        list_add(arena, &decoder->scopes, scope);
    } else if (equal(statement->opcode, ".branchtargets") && scope->labels.count) {
        scope->labels.items[scope->labels.count - 1].table = statement->operands;
    } else {
        PtxVariables variables = ptx_variables(arena, statement->text);
        FOR_EACH(variable, variables) declare(decoder, scope, variable);
    }
    return scope;
}

static Operands declare_all(Decoder *decoder, Scope *scope, PtxVariables variables) {
    Operands operands = {0};
    FOR_EACH(variable, variables) {
        declare(decoder, scope, variable);
        list_add(decoder->arena, &operands, read_operand(decoder->arena, scope, variable->name));
    }
    return operands;
}

const Routine *program_routine(Program *program, const char *name) {
    FOR_EACH(routine, program->routines) {
        if (equal((*routine)->name, name)) return *routine;
    }
    const PtxFunction *function = ptx_function(&program->module, name);
    if (!function) return NULL;
    Arena *arena = program->arena;
    Routine *routine = arena_new(arena, Routine, 1);
    Decoder decoder = {arena, program, routine, {0}};
    Scope *scope = arena_new(arena, Scope, 1);
    routine->name = function->name;
    routine->results = declare_all(&decoder, scope, function->results);
    routine->parameters = declare_all(&decoder, scope, function->parameters);
    FOR_EACH(statement, function->statements) scope = add_statement(&decoder, scope, statement);
    for (size_t i = 0; i < decoder.scopes.count; i++)
        decode(arena, decoder.scopes.items[i], &routine->code.items[i]);
    list_add(arena, &program->routines, routine);
    return routine;
}
