/* Answers from the catalog. device_answer.c has those about other calls, and file_report.c files. */
#include "cli/answer.h"

#include "cli/table.h"

#include <stdio.h>
#include <string.h>

void print_json(const json_t *answer) {
    json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
}

void print_new_json(json_t *answer) {
    print_json(answer);
    json_decref(answer);
}

static const char *or_else(const char *text, const char *instead) {
    return text ? text : instead;
}

static const char *intrinsics_of(Arena *arena, CaseSummary summary) {
    Strings names = {0};
    FOR_EACH(name, summary.intrinsics) list_add(arena, &names, or_else(*name, "none"));
    return join(arena, names, ", ");
}

static void print_operands(Arena *arena, const InstructionAnswer *answer) {
    Table table = {.arena = arena, .indent = INDENT};
    bool has_values = false;
    FOR_EACH(operand, answer->operands) has_values |= operand->value != NULL;
    table_heading(&table, "OPERAND", "CONSTRAINT", has_values ? "VALUE" : "", "MEANING", NULL);
    FOR_EACH(operand, answer->operands) {
        table_row(&table, format(arena, "%%%zu", operand->number), operand->constraint,
                  or_else(operand->value, ""), or_else(operand->meaning.text, ""), NULL);
    }
    if (answer->operands.count) table_print_section(&table);
}

static void add_asm(Table *table, const InstructionAnswer *answer) {
    const Instruction *instruction = &answer->instruction;
    table_field(table, "asm", STYLE_ACCENT, instruction->template);
    table_field(table, "constraints", STYLE_PLAIN,
                format(table->arena, "%s%s", *answer->constraints ? answer->constraints : "none",
                       instruction->is_volatile ? " (volatile)" : ""));
    if (instruction->intrinsic)
        table_field(table, "intrinsic", STYLE_ACCENT, instruction->intrinsic);
    else
        table_field(table, "intrinsic", STYLE_PLAIN,
                    format(table->arena, "none: %s. Use the inline asm.", answer->no_intrinsic));
}

/* Each line stands alone, to be pasted. */
static void print_llvm(Arena *arena, const InstructionAnswer *answer) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, "LLVM IR", NULL);
    if (answer->llvm_call) table_row(&table, answer->instruction.declaration, NULL);
    table_row(&table, or_else(answer->llvm_call, answer->llvm_asm), NULL);
    table_print_section(&table);
}

static void print_results(Arena *arena, const CallAnswer *call) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, "RESULT", "VALUE", "CONVERSION", NULL);
    FOR_EACH(result, call->results) {
        /* The catalog numbers outputs "$0", and beside the asm they are "%0". */
        table_row(&table, result->target, replace_all(arena, result->value, "$", "%"),
                  or_else(result->conversion, "none"), NULL);
    }
    if (call->results.count) table_print_section(&table);
}

static void print_cases(Arena *arena, const CallAnswer *call) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, call->selector, "PTX", "INTRINSIC", "", NULL);
    FOR_EACH(at, call->cases) {
        table_row(&table, at->name, join(arena, at->summary.opcodes, ", "), intrinsics_of(arena, at->summary),
                  at->is_shown ? "(shown above)" : "", NULL);
    }
    table_print_section(&table);
}

static void print_call(Arena *arena, const CallAnswer *call) {
    const Wrapper *wrapper = call->summary.wrapper;
    printf("%s%s\n", styled(arena, STYLE_HEADING, call->summary.call), wrapper->is_sparse ? ", sparse" : "");
    Table table = {.arena = arena, .indent = INDENT};
    table_field(&table, wrapper->origin == ORIGIN_TOOLKIT ? "CUDA" : "C++", STYLE_PLAIN, call->signature);
    table_field(&table, "wrapper", STYLE_PLAIN, call->c_signature);
    if (wrapper->min_arch)
        table_field(&table, "needs", STYLE_PLAIN, format(arena, "sm_%d or later", wrapper->min_arch));
    FOR_EACH(instruction, call->instructions) {
        add_asm(&table, instruction);
        table_print_section(&table);
        print_operands(arena, instruction);
        table = (Table){.arena = arena, .indent = INDENT};
    }
    print_results(arena, call);
    FOR_EACH(instruction, call->instructions) print_llvm(arena, instruction);
    if (call->selector) print_cases(arena, call);
}

static const char *opcodes_of(Arena *arena, const WrapperSummary *summary) {
    return format(arena, "%s%s", join(arena, summary->usual.opcodes, ", "),
                  summary->wrapper->is_sparse ? " (sparse)" : "");
}

/* A row for each instruction, with the types that come to it. */
static void print_function(Arena *arena, const FunctionAnswer *function) {
    puts(styled(arena, STYLE_HEADING, function->name));
    Table signatures = {.arena = arena, .indent = INDENT}, table = signatures;
    FOR_EACH(signature, function->signatures) table_row(&signatures, *signature, NULL);
    table_print_section(&signatures);
    table_heading(&table, "PTX", "INTRINSIC", "T", NULL);
    Strings shown = {0};
    const char *example = "";
    FOR_EACH(first, function->wrappers) {
        const char *opcodes = opcodes_of(arena, first);
        example = first->call;
        if (strings_contain(shown, opcodes)) continue;
        list_add(arena, &shown, opcodes);
        Strings types = {0};
        FOR_EACH(at, function->wrappers) {
            if (equal(opcodes_of(arena, at), opcodes)) list_add(arena, &types, or_else(at->element, ""));
        }
        table_row(&table, opcodes, intrinsics_of(arena, first->usual), join(arena, types, " "), NULL);
    }
    table_print_section(&table);
    printf("\n%s\n",
           styled(arena, STYLE_FAINT, format(arena, "For the operands: texprobe inspect '%s'", example)));
}

/* The opcode, and the operands that only some of its forms have. */
static const char *form_of(Arena *arena, const InstructionAnswer *answer) {
    Strings extras = {0};
    FOR_EACH(operand, answer->operands) {
        const char *role = operand->meaning.role, *extra = equal(role, "resident") ? "sparse" : role;
        bool is_optional = extra != role || equal(role, "offset") || equal(role, "compare");
        if (is_optional && !strings_contain(extras, extra)) list_add(arena, &extras, extra);
    }
    const char *opcode = answer->instruction.opcode;
    return extras.count ? format(arena, "%s (%s)", opcode, join(arena, extras, ", ")) : opcode;
}

static void print_instruction(Arena *arena, const InstructionAnswer *answer) {
    puts(styled(arena, STYLE_HEADING, form_of(arena, answer)));
    Table table = {.arena = arena, .indent = INDENT};
    add_asm(&table, answer);
    table_wrapped_field(&table, "wrappers", answer->wrappers, "");
    table_print_section(&table);
    print_operands(arena, answer);
    print_llvm(arena, answer);
}

static void print_instruction_table(Arena *arena, InstructionAnswers answers) {
    Table table = {.arena = arena};
    table_heading(&table, "PTX", "INTRINSIC", "FOR EXAMPLE", NULL);
    FOR_EACH(at, answers) {
        table_row(&table, form_of(arena, at), or_else(at->instruction.intrinsic, "none"),
                  at->wrappers.count ? at->wrappers.items[at->wrappers.count - 1] : "", NULL);
    }
    table_print(&table);
}

/* One opcode, in each of its forms, is shown in full. Several make a table. */
static void print_instructions(Arena *arena, InstructionAnswers answers) {
    FOR_EACH(at, answers) {
        if (equal(at->instruction.opcode, answers.items[0].instruction.opcode)) continue;
        print_instruction_table(arena, answers);
        return;
    }
    FOR_EACH(at, answers) {
        if (at != answers.items) putchar('\n');
        print_instruction(arena, at);
    }
}

void print_answer(Arena *arena, const Answer *answer) {
    switch (answer->kind) {
    case ANSWER_CALL: print_call(arena, &answer->call); break;
    case ANSWER_FUNCTION: print_function(arena, &answer->function); break;
    case ANSWER_DEVICE_CALL: print_device_call(arena, answer->device_calls.items); break;
    case ANSWER_DEVICE_FUNCTION: print_device_overloads(arena, answer->device_calls); break;
    case ANSWER_INSTRUCTIONS:
        print_instructions(arena, answer->instructions);
        if (answer->instructions.count && answer->device_calls.count) putchar('\n');
        if (answer->device_calls.count)
            print_device_table(arena, answer->device_calls, answer->instructions.count ? INDENT : 0);
    }
}

void print_wrapper_list(Arena *arena, WrapperSummaries wrappers) {
    Table table = {.arena = arena};
    table_heading(&table, "WRAPPER", "CALL", "PTX", "INTRINSIC", NULL);
    FOR_EACH(at, wrappers) {
        table_row(&table, at->wrapper->name,
                  format(arena, "%s%s", at->wrapper->origin == ORIGIN_TOOLKIT ? "" : "tp::", at->call),
                  opcodes_of(arena, at), intrinsics_of(arena, at->usual), NULL);
    }
    table_print(&table);
}
