#include "survey/scan/step.h"

#include "catalog/value.h"
#include "ptx/template.h"

#include <ctype.h>
#include <string.h>

bool asm_read(Arena *arena, LLVMValueRef inline_asm, Instruction *instruction, Error *error) {
    size_t size;
    const char *bytes = LLVMGetInlineAsmAsmString(inline_asm, &size);
    *instruction = (Instruction){.template = template_from_llvm(arena, copy_bytes(arena, bytes, size)),
                                 .is_volatile = LLVMGetInlineAsmHasSideEffects(inline_asm)};
    bytes = LLVMGetInlineAsmConstraintString(inline_asm, &size);
    Strings constraints = split(arena, copy_bytes(arena, bytes, size), ",");
    Text outputs = {.arena = arena}, inputs = {.arena = arena};
    FOR_EACH(constraint, constraints) {
        instruction->clobbers_memory |= equal(*constraint, "~{memory}");
        if (**constraint == '~') continue;
        const char *letter = equal(*constraint, "i") ? "n" : *constraint + strspn(*constraint, "=&");
        bool is_known = *letter == 'n' || isdigit((unsigned char)*letter) ||
                        machine_of_constraint(*letter) != MACHINE_COUNT;
        if (!is_known || letter[1])
            return fail(error, "its asm has the constraint \"%s\", which nvcc lacks. Use h, r, l, f, d or n",
                        *constraint);
        text_add(**constraint == '=' ? &outputs : &inputs, "%s", letter);
    }
    instruction->outputs = text_string(&outputs);
    instruction->inputs = text_string(&inputs);
    return true;
}

bool value_fit(Value *value, Machine to) {
    unsigned from_bits = machines[value_machine(value)].bits, to_bits = machines[to].bits;
    return value_convert(value,
                         to_bits == from_bits  ? CONVERT_BITCAST
                         : to_bits > from_bits ? CONVERT_ZEXT
                                               : CONVERT_TRUNC,
                         to);
}

static void zero_above_stored_bytes(const PtxInstruction *parsed, size_t output_count, Values inputs) {
    const PtxOperand *stored = &parsed->operands[PTX_VALUE];
    for (size_t i = 0; i < stored->count && ptx_has_modifier(parsed->opcode, "b8"); i++) {
        size_t input = (size_t)template_operand(stored->items[i]) - output_count;
        if (input >= inputs.count) continue;
        Value byte = inputs.items[input];
        if (value_fit(&byte, MACHINE_I8) && value_fit(&byte, value_machine(&inputs.items[input])))
            inputs.items[input] = byte;
    }
}

/* Leaves everything as it is unless the outputs are exactly the instruction's results. */
static void renumber(Arena *arena, PtxInstruction parsed, Instruction *instruction, Values *inputs,
                     unsigned *output_order) {
    size_t output_count = strlen(instruction->outputs), count = output_count + inputs->count;
    if (strpbrk(instruction->inputs, "0123456789")) return;
    const char **names = arena_new(arena, const char *, count);
    Text outputs = {.arena = arena}, letters = {.arena = arena};
    Values ordered = {0};
    for (int role = 0; role < PTX_ROLE_COUNT; role++) {
        for (size_t i = 0; i < parsed.operands[role].count; i++) {
            const char **item = &parsed.operands[role].items[i];
            if (template_operand(*item) < 0) continue;
            size_t old = (size_t)template_operand(*item);
            if (old >= count || (old < output_count) != (role <= PTX_RESIDENT)) return;
            if (!names[old]) {
                names[old] = format(arena, "%%%zu", outputs.size + letters.size);
                if (old < output_count) {
                    text_add_bytes(&outputs, &instruction->outputs[old], 1);
                } else {
                    text_add_bytes(&letters, &instruction->inputs[old - output_count], 1);
                    list_add(arena, &ordered, inputs->items[old - output_count]);
                }
            }
            *item = names[old];
        }
    }
    if (outputs.size != output_count) return;
    for (size_t i = 0; i < output_count; i++) output_order[i] = (unsigned)template_operand(names[i]);
    instruction->template = template_print(arena, &parsed);
    instruction->outputs = text_string(&outputs);
    instruction->inputs = text_string(&letters);
    instruction->id =
        format(arena, "%s%s%s%s", parsed.opcode, parsed.operands[PTX_OFFSET].count ? ".offset" : "",
               parsed.operands[PTX_COMPARE].count ? ".compare" : "",
               parsed.operands[PTX_RESIDENT].count ? ".sparse" : "");
    *inputs = ordered;
}

/* A surface may change between two reads. */
static bool touches_surface(Arena *arena, const char *template) {
    Strings opcodes = template_opcodes(arena, template);
    FOR_EACH(opcode, opcodes) {
        const PtxOperation *operation = ptx_operation(*opcode);
        if (operation && operation->on_surface && !operation->is_query) return true;
    }
    return false;
}

bool step_make(Arena *arena, Instruction instruction, Values inputs, Step *step, unsigned *output_order,
               Error *error) {
    for (const char *at = instruction.template; *at; at++)
        if (*at & 0x80)
            return fail(error, "its asm is not ASCII, which ptxas refuses. Remove the other characters");
    for (size_t i = 0; i < inputs.count; i++) {
        Machine machine = instruction_input_machine(&instruction, i);
        if (machine == MACHINE_COUNT && inputs.items[i].source != SOURCE_CONSTANT)
            return fail(
                error, "the constraint \"n\" needs a constant. Use a register, or a function for each value");
        if (machine != MACHINE_COUNT && !value_fit(&inputs.items[i], machine))
            return fail(error, "an input of its asm does not fit the constraint \"%c\"",
                        instruction.inputs[i]);
    }
    for (unsigned i = 0; instruction.outputs[i]; i++) output_order[i] = i;
    instruction.opcode = template_opcode(arena, instruction.template);
    instruction.is_volatile |= touches_surface(arena, instruction.template);
    PtxInstruction parsed;
    if (template_parse(arena, instruction.template, &parsed)) {
        zero_above_stored_bytes(&parsed, strlen(instruction.outputs), inputs);
        renumber(arena, parsed, &instruction, &inputs, output_order);
    }
    Instruction *kept = arena_new(arena, Instruction, 1);
    *kept = instruction;
    *step = (Step){.inputs = inputs};
    list_add(arena, &step->instructions, kept);
    return true;
}
