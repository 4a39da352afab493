#include "emit/llvm_asm.h"

#include "catalog/value.h"
#include "ptx/template.h"

#include <string.h>

LlvmAsm llvm_asm(Arena *arena, const Step *step, const Instruction *instruction) {
    LlvmAsm result = {.is_volatile = instruction->is_volatile,
                      .is_pure = !instruction->is_volatile && !instruction->clobbers_memory &&
                                 !template_has_address(arena, instruction->template),
                      .is_convergent = !instruction_is_single(instruction)};
    Strings operands = {0};
    size_t registers = 0;
    while (instruction->outputs[registers]) list_add(arena, &operands, format(arena, "$%zu", registers++));
    for (size_t i = 0; i < step->inputs.count; i++) {
        bool is_immediate = instruction->inputs[i] == 'n';
        list_add(arena, &operands,
                 is_immediate ? value_immediate(arena, &step->inputs.items[i])
                              : format(arena, "$%zu", registers++));
    }
    result.text =
        template_fill_copy(arena, replace_all(arena, instruction->template, "$", "$$"), operands, "${:uid}");
    Instruction baked = *instruction;
    baked.inputs = replace_all(arena, instruction->inputs, "n", "");
    result.constraints = instruction_constraints(arena, &baked);
    return result;
}

const char *llvm_asm_key(Arena *arena, const Step *step, const Instruction *instruction) {
    const char *key = instruction->id;
    for (size_t i = 0; i < step->inputs.count; i++)
        if (instruction->inputs[i] == 'n')
            key = format(arena, "%s %s", key, value_immediate(arena, &step->inputs.items[i]));
    return key;
}

const char *llvm_string(Arena *arena, const char *string) {
    Text text = {.arena = arena};
    for (const char *at = string; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            text_add(&text, "\\%02X", (unsigned char)*at);
        else
            text_add_bytes(&text, at, 1);
    }
    return format(arena, "\"%s\"", text_string(&text));
}

Strings llvm_output_types(Arena *arena, const Instruction *instruction) {
    Strings types = {0};
    for (const char *at = instruction->outputs; *at; at++)
        list_add(arena, &types, machines[machine_of_constraint(*at)].llvm);
    return types;
}

const char *llvm_aggregate(Arena *arena, Strings types) {
    if (types.count < 2) return types.count ? types.items[0] : "void";
    return format(arena, "{ %s }", join(arena, types, ", "));
}

Values step_registers(Arena *arena, const Step *step) {
    const char *letters = step_instruction(step)->inputs;
    if (!strchr(letters, 'n')) return step->inputs;
    Values registers = {0};
    for (size_t i = 0; letters[i]; i++)
        if (letters[i] != 'n') list_add(arena, &registers, step->inputs.items[i]);
    return registers;
}

size_t step_choice_count(const Step *step) {
    FOR_EACH(instruction, step->instructions) {
        if (*instruction != step_instruction(step)) return step->instructions.count;
    }
    return 1;
}

unsigned step_output_count(const Step *step) {
    return (unsigned)strlen(step_instruction(step)->outputs);
}

bool instruction_is_single(const Instruction *instruction) {
    return ptx_operation(instruction->id);
}
