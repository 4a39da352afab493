#include "jobs/audit/emulator/program.h"

#include "jobs/audit/emulator/floating.h"
#include "jobs/audit/emulator/opcode.h"
#include "ptx/call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Of a longer array only the start is backed, and a run that reads further does not finish. */
enum { MOST_ELEMENTS = 65536 };

/* A declared name, or a run of them such as %r<9>. Inline asm declares the same names again and again, each
 * time in a block of its own. */
typedef struct {
    PtxVariable variable;
    size_t first_register;
    unsigned depth;
} Declared;

typedef struct {
    Program *program;
    const PtxFunction *function;
    Routine *routine;
    LIST(Declared) scope;
    unsigned depth;
} Decoder;

static unsigned bits_of(const char *type) {
    LaneType decoded;
    return decode_type(type, &decoded) ? decoded.bits * decoded.lanes : 128;
}

static size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}

static size_t bytes_of(const PtxVariable *variable) {
    return at_most(variable->length ? variable->length : 1, MOST_ELEMENTS) * at_most(variable->lanes, 8) *
           ((bits_of(variable->type) + 7) / 8);
}

static void declare(Decoder *decoder, PtxVariables variables) {
    Arena *arena = decoder->program->arena;
    FOR_EACH(variable, variables) {
        variable->run = at_most(variable->run, MOST_REGISTERS + 1);
        list_add(arena, &decoder->scope,
                 (Declared){*variable, decoder->routine->registers.count, decoder->depth});
        Register one = equal(variable->space, "reg")
                           ? (Register){.bits = bits_of(variable->type)}
                           : (Register){64, bytes_of(variable), variable->length != 0};
        for (size_t i = 0; i < (variable->run ? variable->run : 1); i++)
            list_add(arena, &decoder->routine->registers, one);
    }
}

/* 0 if the name is not declared. */
static size_t find_register(const Decoder *decoder, const char *name) {
    for (size_t i = decoder->scope.count; i-- > 0;) {
        const Declared *declared = &decoder->scope.items[i];
        if (!starts_with(name, declared->variable.name)) continue;
        const char *rest = name + strlen(declared->variable.name);
        if (!declared->variable.run && !*rest) return declared->first_register;
        char *end;
        size_t number = strtoul(rest, &end, 10);
        if (isdigit((unsigned char)*rest) && !*end && number < declared->variable.run)
            return declared->first_register + number;
    }
    return 0;
}

static uint64_t read_number(const char *word, LaneType type) {
    if (word[0] == '0' && word[1] && strchr("fFdD", word[1])) return strtoull(word + 2, NULL, 16);
    if (strchr(word, '.') && is_floating(type)) return float_encode(strtod(word, NULL), type, ROUND_NEAREST);
    return strtoull(word, NULL, 0);
}

/* A name first occurs where it is declared, and any values follow an equals sign there. */
static void load_variable(Program *program, const PtxVariable *variable) {
    size_t start = program->constants.size, size = bits_of(variable->type) / 8;
    const char *at =
        strstr(program->text, format(program->arena, " %s%s", variable->name, variable->length ? "[" : ""));
    const char *end = at ? at + strcspn(at, ";") : NULL,
               *sign = at ? memchr(at, '=', (size_t)(end - at)) : NULL;
    Strings values =
        sign ? split(program->arena, copy_bytes(program->arena, sign, (size_t)(end - sign)), "={}, \t\n")
             : (Strings){0};
    FOR_EACH(value, values) {
        uint64_t bits = read_number(*value, (LaneType){0});
        if (size <= sizeof bits) text_add_bytes(&program->constants, &bits, size);
    }
    while (program->constants.size < start + bytes_of(variable) || program->constants.size % 16)
        text_add_bytes(&program->constants, "", 1);
}

/* A variable of the module gets a place among the constants. A special register such as %tid.x, or any other
 * name, stands for a number of its own. */
static uint64_t value_of_name(Program *program, const char *name) {
    const uint64_t *known = name_set_find(&program->addresses, name);
    if (known) return *known;
    uint64_t *value = arena_new(program->arena, uint64_t, 1);
    for (const char *at = name; *at; at++) *value = (*value * 31 + (unsigned char)*at) % 1021;
    FOR_EACH(variable, program->module->variables) {
        if (!equal(variable->name, name)) continue;
        *value = CONSTANTS_ADDRESS + program->constants.size;
        load_variable(program, variable);
    }
    name_set_claim(program->arena, &program->addresses, name, value);
    return *value;
}

static Term read_term(Decoder *decoder, const char *word, LaneType type) {
    Term term = {.is_negated = *word == '!'};
    word += term.is_negated;
    if (isdigit((unsigned char)*word) || *word == '-') return (Term){.number = read_number(word, type)};
    if (equal(word, "WARP_SZ")) return (Term){.number = 32}; /* PTX's one named constant */
    term.reg = find_register(decoder, word);
    if (!term.reg) term.number = value_of_name(decoder->program, word);
    return term;
}

static Operand read_operand(Decoder *decoder, const char *text, LaneType type) {
    Arena *arena = decoder->program->arena;
    Operand operand = {.is_address = *text == '['};
    Strings parts = split(arena, text, ",|");
    FOR_EACH(part, parts) {
        Strings words = split(arena, *part, "{}[]()+ \t");
        if (!words.count) continue;
        Term term = read_term(decoder, words.items[0], type);
        if (words.count > 1) term.number += read_number(words.items[1], type);
        list_add(arena, &operand.terms, term);
    }
    return operand;
}

/* Inline asm may use one label in each of its copies, so the nearest is meant. */
static const PtxStatement *find_label(const PtxFunction *function, const PtxStatement *from,
                                      const char *name) {
    const PtxStatement *nearest = NULL;
    FOR_EACH(at, function->statements) {
        if (at->kind == PTX_LABEL && equal(at->opcode, name) &&
            (!nearest || labs(at - from) < labs(nearest - from)))
            nearest = at;
    }
    return nearest;
}

static void add_target(Decoder *decoder, const PtxStatement *from, const char *name, Decoded *step) {
    const PtxStatement *label = find_label(decoder->function, from, name);
    size_t index = 0;
    for (const PtxStatement *at = decoder->function->statements.items; label && at < label; at++)
        index += at->kind == PTX_INSTRUCTION;
    if (label) list_add(decoder->program->arena, &step->targets, index);
}

/* The label of an indexed branch names a .branchtargets list. */
static void add_targets(Decoder *decoder, const PtxStatement *statement, Decoded *step) {
    const char *name = statement->operands.items[statement->operands.count - 1];
    const PtxStatement *label = step->op == OP_brx ? find_label(decoder->function, statement, name) : NULL;
    if (!label) add_target(decoder, statement, name, step);
    Strings names =
        label && label[1].text ? split(decoder->program->arena, label[1].text, ", \t") : (Strings){0};
    FOR_EACH(listed, names) add_target(decoder, statement, *listed, step);
}

static Decoded read_step(Decoder *decoder, const PtxStatement *statement) {
    Arena *arena = decoder->program->arena;
    Decoded step = decode_opcode(arena, statement->opcode);
    step.guard = statement->guard ? read_term(decoder, statement->guard, (LaneType){0}) : (Term){.number = 1};
    step.guard.is_negated = statement->is_negated;
    step.callee = ptx_callee(statement);
    if (step.op == OP_call && !step.callee) step.op = OP_UNKNOWN;
    LaneType source = step.types[step.types[1].bits ? 1 : 0];
    FOR_EACH(operand, statement->operands) {
        if (*operand != step.callee) list_add(arena, &step.operands, read_operand(decoder, *operand, source));
        /* A clock, unlike the other special registers, is read anew each time. */
        if (starts_with(*operand, "%clock") || starts_with(*operand, "%globaltimer"))
            step.op = OP_UNKNOWN, step.name = *operand;
    }
    if ((step.op == OP_bra || step.op == OP_brx) && statement->operands.count)
        add_targets(decoder, statement, &step);
    return step;
}

static void read_statement(Decoder *decoder, const PtxStatement *statement) {
    Arena *arena = decoder->program->arena;
    switch (statement->kind) {
    case PTX_INSTRUCTION: list_add(arena, &decoder->routine->steps, read_step(decoder, statement)); break;
    case PTX_DIRECTIVE: declare(decoder, ptx_variables(arena, statement->text)); break;
    case PTX_BLOCK_START: decoder->depth++; break;
    case PTX_BLOCK_END:
        while (decoder->scope.count && decoder->scope.items[decoder->scope.count - 1].depth == decoder->depth)
            decoder->scope.count--;
        decoder->depth--;
        break;
    case PTX_LABEL: break;
    }
}

const Routine *decode_routine(Program *program, const char *name) {
    const Routine *known = name_set_find(&program->routines, name);
    const PtxFunction *function = known ? NULL : ptx_function(program->module, name);
    if (!function) return known;
    Routine *routine = arena_new(program->arena, Routine, 1);
    *routine =
        (Routine){.result_count = function->results.count, .parameter_count = function->parameters.count};
    program->constants.arena = program->arena;
    list_add(program->arena, &routine->registers, (Register){0});
    Decoder decoder = {program, function, .routine = routine};
    declare(&decoder, function->results);
    declare(&decoder, function->parameters);
    FOR_EACH(statement, function->statements) read_statement(&decoder, statement);
    name_set_claim(program->arena, &program->routines, function->name, routine);
    return routine;
}
