/* A marked register is replaced by its operand, and any other of the compiler's is declared in a block round
 * the asm. Where a register cannot simply be replaced, a `mov` joins it to its operand. */
#include "ptx/lift.h"

#include "util/name_set.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    PtxVariables runs; /* the compiler's registers, such as %r<5> */
    NameSet names;     /* for each of those that is in use, what the template calls it */
    Strings declarations, code;
    size_t instruction_count;
} Lift;

static const PtxVariable *run_of(const Lift *lift, const char *name) {
    FOR_EACH(run, lift->runs) {
        if (starts_with(name, run->name) && isdigit((unsigned char)name[strlen(run->name)])) return run;
    }
    return NULL;
}

static const char *renamed(Lift *lift, const char *name) {
    const char *known = name_set_find(&lift->names, name);
    const PtxVariable *run = run_of(lift, name);
    if (known) return known;
    if (!run) return format(lift->arena, "%%%s", name); /* a special register, or one that an asm declares */
    const char *temporary = format(lift->arena, "t_%s", name + 1);
    name_set_claim(lift->arena, &lift->names, name, temporary);
    list_add(lift->arena, &lift->declarations, format(lift->arena, ".reg .%s %s;", run->type, temporary));
    return temporary;
}

static const char *with_new_names(Lift *lift, const char *at) {
    Text text = {.arena = lift->arena};
    for (size_t size; *at; at += size) {
        size = *at == '%' ? 1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_") : strcspn(at, "%");
        const char *piece = copy_bytes(lift->arena, at, size);
        text_add(&text, "%s", *at == '%' ? renamed(lift, piece) : piece);
    }
    return text_string(&text);
}

static bool is_mark(const PtxStatement *statement) {
    return equal(statement->opcode, OPERAND_MARK) && statement->operands.count == 2;
}

static bool is_parameter_load(const PtxStatement *statement) {
    return starts_with(statement->opcode, "ld.param") && !statement->is_inline_asm;
}

static bool is_written(Arena *arena, const PtxFunction *function, const char *name) {
    FOR_EACH(at, function->statements) {
        if (at->operands.count < 2 || *at->operands.items[0] == '[' || is_parameter_load(at)) continue;
        if (strings_contain(ptx_operand_words(arena, at->operands.items[0]), name)) return true;
    }
    return false;
}

static void add_move(Lift *lift, const char *name, const char *to, const char *from) {
    const PtxVariable *run = run_of(lift, name);
    list_add(lift->arena, &lift->code,
             format(lift->arena, "mov.%s %s, %s;", run ? run->type : "b32", to, from));
    lift->instruction_count++;
}

/* An asm may not write an input, and two operands cannot have one register. The first to ask gets it. */
static void name_operands(Lift *lift, const PtxFunction *function, size_t output_count) {
    FOR_EACH(at, function->statements) {
        if (!is_mark(at)) continue;
        const char *name = at->operands.items[1],
                   *operand = format(lift->arena, "%%%s", at->operands.items[0]);
        bool is_input = strtoul(at->operands.items[0], NULL, 10) >= output_count;
        if (is_input && is_written(lift->arena, function, name))
            add_move(lift, name, renamed(lift, name), operand);
        else
            name_set_claim(lift->arena, &lift->names, name, operand);
    }
}

static void add_statement(Lift *lift, const PtxStatement *statement, size_t output_count) {
    Arena *arena = lift->arena;
    if (is_mark(statement)) {
        const char *name = statement->operands.items[1], *number = statement->operands.items[0];
        const char *operand = format(arena, "%%%s", number);
        if (strtoul(number, NULL, 10) < output_count && !equal(renamed(lift, name), operand))
            add_move(lift, name, operand, renamed(lift, name));
        return;
    }
    static const char *const ends[] = {[PTX_INSTRUCTION] = ";",
                                       [PTX_DIRECTIVE] = ";",
                                       [PTX_LABEL] = ":",
                                       [PTX_BLOCK_START] = "{",
                                       [PTX_BLOCK_END] = "}"};
    const char *guard =
        statement->guard ? format(arena, "@%s%s ", statement->is_negated ? "!" : "", statement->guard) : "";
    list_add(arena, &lift->code,
             with_new_names(lift, format(arena, "%s%s%s", guard, statement->text, ends[statement->kind])));
    lift->instruction_count += statement->kind == PTX_INSTRUCTION;
}

static bool declares_runs(Lift *lift, const PtxStatement *statement) {
    PtxVariables declared = ptx_variables(lift->arena, statement->is_inline_asm ? "" : statement->text);
    if (!declared.count || !declared.items[0].run) return false;
    list_add(lift->arena, &lift->runs, declared.items[0]);
    return true;
}

static bool is_straight(const PtxStatement *statement) {
    if (statement->is_inline_asm) return true;
    if (statement->kind == PTX_DIRECTIVE) return equal(statement->opcode, ".reg");
    return statement->kind != PTX_LABEL && !starts_with(statement->opcode, "bra") &&
           !starts_with(statement->opcode, "call");
}

Lifted ptx_lift(Arena *arena, const PtxFunction *function, size_t output_count) {
    Lift lift = {.arena = arena};
    PtxStatements kept = {0};
    FOR_EACH(at, function->statements) {
        if (!is_straight(at)) return (Lifted){0};
        bool is_return = equal(at->opcode, "ret") && !at->is_inline_asm;
        if (!declares_runs(&lift, at) && !is_parameter_load(at) && !is_return) list_add(arena, &kept, *at);
    }
    name_operands(&lift, function, output_count);
    FOR_EACH(at, kept) add_statement(&lift, at, output_count);
    const char *code = join(arena, lift.code, " ");
    if (lift.declarations.count) code = format(arena, "{ %s %s }", join(arena, lift.declarations, " "), code);
    return (Lifted){code, lift.instruction_count};
}
