#include "ptx/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 9999 };

const char *template_from_llvm(Arena *arena, const char *llvm) {
    Text text = {.arena = arena};
    for (const char *at = llvm; *at; at++) {
        if (*at != '$' || !at[1]) {
            text_add_bytes(&text, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
        } else if (at[1] == '{' && strchr(at, '}')) {
            text_add(&text, "%%%.*s", (int)strspn(at + 2, "0123456789"), at + 2);
            if (starts_with(at, "${:uid}")) text_add(&text, "=");
            at = strchr(at, '}');
        } else if (isdigit((unsigned char)at[1])) {
            text_add(&text, "%%");
        } else { /* clang writes a brace or a bar of an alternative as "$(", "$)" and "$|" */
            at++;
            text_add(&text, "%c", *at == '(' ? '{' : *at == ')' ? '}' : *at);
        }
    }
    return text_string(&text);
}

/* Copies a template, with each operand from `operands`, or in LLVM's spelling if that is NULL. */
static const char *rewrite(Arena *arena, const char *template, const Strings *operands, const char *unique) {
    Text text = {.arena = arena};
    for (const char *at = template; *at;) {
        if (*at == '%' && isdigit((unsigned char)at[1])) {
            char *end;
            unsigned long number = strtoul(at + 1, &end, 10);
            if (operands && number < operands->count)
                text_add(&text, "%s", operands->items[number]);
            else
                text_add(&text, "%c%lu", operands ? '%' : '$', number);
            at = end;
            continue;
        }
        if (starts_with(at, "%=") && unique) {
            text_add(&text, "%s", unique);
            at += strlen("%=");
            continue;
        }
        if (*at == '%' && at[1] == '%') at++;
        if (*at == '$' && !operands) text_add(&text, "$");
        text_add_bytes(&text, at++, 1);
    }
    return text_string(&text);
}

const char *template_to_llvm(Arena *arena, const char *template) {
    return rewrite(arena, template, NULL, "${:uid}");
}

const char *template_fill(Arena *arena, const char *template, Strings operands) {
    return rewrite(arena, template, &operands, NULL);
}

const char *template_replace(Arena *arena, const char *template, Strings operands) {
    return template_fill(arena, replace_all(arena, template, "%%", "%%%%"), operands);
}

const char *template_fill_copy(Arena *arena, const char *template, Strings operands, const char *unique) {
    return rewrite(arena, template, &operands, unique);
}

bool template_has_address(Arena *arena, const char *template) {
    PtxStatements statements = ptx_read_statements(arena, template);
    FOR_EACH(statement, statements) {
        if (statement->kind == PTX_INSTRUCTION && strchr(statement->text, '[')) return true;
    }
    return false;
}

int template_operand(const char *item) {
    if (item[0] != '%' || !isdigit((unsigned char)item[1])) return -1;
    char *end;
    long number = strtol(item + 1, &end, 10);
    return !*end && number <= MOST_OPERANDS ? (int)number : -1;
}

static bool parse_sparse(Arena *arena, Strings statements, PtxInstruction *instruction) {
    Error unused;
    if (!ptx_parse(arena, statements.items[1], instruction, &unused)) return false;
    PtxOperand *resident = &instruction->operands[PTX_RESIDENT];
    Strings declaration = split(arena, statements.items[0], " \t\n");
    Strings selection = split(arena, statements.items[2], " \t\n,");
    if (resident->count != 1 || selection.count != 5) return false;
    const char *predicate = resident->items[0];
    resident->items[0] = selection.items[1];
    return equal(join(arena, declaration, " "), format(arena, ".reg .pred %s", predicate)) &&
           equal(join(arena, selection, " "),
                 format(arena, "selp.u16 %s 1 0 %s", selection.items[1], predicate));
}

/* Another asm may jump to a label, or close a block that this one opens. */
static bool stands_alone(Arena *arena, const char *template) {
    PtxStatements statements = ptx_read_statements(arena, template);
    int depth = 0;
    FOR_EACH(statement, statements) {
        depth += (statement->kind == PTX_BLOCK_START) - (statement->kind == PTX_BLOCK_END);
        if (depth < 0 || statement->kind == PTX_LABEL) return false;
    }
    return depth == 0;
}

/* ptxas remembers that an instruction gave a half, and if the caller stores one byte of that register it
 * converts the number and does not take its bits. A move, which costs nothing, makes it forget. */
static const char *moves_after(Arena *arena, const PtxInstruction *instruction) {
    const PtxOperand *results = &instruction->operands[PTX_RESULT];
    Text moves = {.arena = arena};
    for (size_t i = 0; i < results->count && ptx_has_modifier(instruction->opcode, "f16"); i++)
        text_add(&moves, " mov.b16 %s, %s;", results->items[i], results->items[i]);
    return text_string(&moves);
}

static bool is_idle_move(Arena *arena, const char *statement) {
    Strings words = split(arena, statement, " \t\n,");
    return words.count == 3 && equal(words.items[0], "mov.b16") && equal(words.items[1], words.items[2]);
}

bool template_parse(Arena *arena, const char *template, PtxInstruction *instruction) {
    if (!stands_alone(arena, template)) return false;
    Strings statements = ptx_statements(arena, template);
    while (statements.count && is_idle_move(arena, statements.items[statements.count - 1]))
        statements.count--;
    if (statements.count == 3) return parse_sparse(arena, statements, instruction);
    Error unused;
    return statements.count == 1 && ptx_parse(arena, statements.items[0], instruction, &unused) &&
           !instruction->operands[PTX_RESIDENT].count;
}

const char *template_print(Arena *arena, const PtxInstruction *instruction) {
    const char *moves = moves_after(arena, instruction);
    if (!instruction->operands[PTX_RESIDENT].count)
        return format(arena, "%s%s", ptx_print(arena, instruction), moves);
    PtxInstruction fetch = *instruction;
    fetch.operands[PTX_RESIDENT].items[0] = "p";
    return format(arena, "{ .reg .pred p; %s selp.u16 %s, 1, 0, p; }%s", ptx_print(arena, &fetch),
                  instruction->operands[PTX_RESIDENT].items[0], moves);
}

Strings template_opcodes(Arena *arena, const char *template) {
    PtxStatements statements = ptx_read_statements(arena, template);
    Strings opcodes = {0};
    FOR_EACH(statement, statements) {
        size_t size = strspn(statement->opcode, "abcdefghijklmnopqrstuvwxyzBL0123456789_.:");
        if (size && statement->kind == PTX_INSTRUCTION)
            list_add(arena, &opcodes, copy_bytes(arena, statement->opcode, size));
    }
    return opcodes;
}

const char *template_opcode(Arena *arena, const char *template) {
    Strings opcodes = template_opcodes(arena, template);
    FOR_EACH(opcode, opcodes) {
        if (ptx_is_fetch(*opcode)) return *opcode;
    }
    FOR_EACH(opcode, opcodes) {
        if (ptx_operation(*opcode)) return *opcode;
    }
    return opcodes.count ? opcodes.items[0] : "";
}
