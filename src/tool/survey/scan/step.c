#include "survey/scan/step.h"

#include "catalog/value.h"
#include "ptx/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* LLVM spells a modifier "${3:n}". The only one that changes nothing is r. */
static bool has_modifier(const char *llvm) {
    for (const char *at = strchr(llvm, '$'); at && at[1]; at = strchr(at + 2, '$')) {
        const char *end = at + 2 + strspn(at + 2, "0123456789");
        if (at[1] == '{' && *end == ':' && !starts_with(end, ":r}") && !starts_with(at, "${:uid}"))
            return true;
    }
    return false;
}

typedef struct {
    Text outputs, inputs;
} Letters;

static bool is_register(const char *letter) {
    return machine_of_constraint(*letter) != MACHINE_COUNT && !letter[1];
}

/* Returns false for any constraint that it cannot carry whole. */
static bool add_constraint(Arena *arena, const char *constraint, Instruction *instruction, Letters *letters) {
    char *end;
    unsigned long tie = strtoul(constraint, &end, 10);
    if (equal(constraint, "~{memory}")) {
        instruction->clobbers_memory = true;
    } else if (*constraint == '=') {
        bool is_early = constraint[1] == '&';
        if (is_early) list_add(arena, &instruction->early_clobbers, (unsigned)letters->outputs.size);
        text_add(&letters->outputs, "%s", constraint + 1 + is_early);
        return is_register(constraint + 1 + is_early);
    } else if (isdigit((unsigned char)*constraint)) {
        if (tie > 9) list_add(arena, &instruction->later_ties, (unsigned)tie);
        text_add(&letters->inputs, "%s", tie > 9 ? "+" : constraint);
        return !*end && tie < letters->outputs.size;
    } else {
        bool is_immediate = equal(constraint, "n") || equal(constraint, "i");
        text_add(&letters->inputs, "%s", is_immediate ? "n" : constraint);
        return is_immediate || is_register(constraint);
    }
    return true;
}

bool asm_read(Arena *arena, LLVMValueRef inline_asm, Instruction *instruction, Error *error) {
    size_t size;
    const char *bytes = LLVMGetInlineAsmAsmString(inline_asm, &size), *text = copy_bytes(arena, bytes, size);
    if (has_modifier(text))
        return fail(error,
                    "its asm has an operand with a modifier, such as %%n1. Pass the value that is meant");
    *instruction = (Instruction){.template = template_from_llvm(arena, text),
                                 .is_volatile = LLVMGetInlineAsmHasSideEffects(inline_asm)};
    bytes = LLVMGetInlineAsmConstraintString(inline_asm, &size);
    Strings constraints = split(arena, copy_bytes(arena, bytes, size), ",");
    Letters letters = {{.arena = arena}, {.arena = arena}};
    FOR_EACH(constraint, constraints) {
        if (!add_constraint(arena, *constraint, instruction, &letters))
            return fail(error, "its asm has the constraint \"%s\", which nvcc lacks. Use h, r, l, f, d or n",
                        *constraint);
    }
    instruction->outputs = text_string(&letters.outputs);
    instruction->inputs = text_string(&letters.inputs);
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
    if (strpbrk(instruction->inputs, "0123456789+") || instruction->early_clobbers.count) return;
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

/* A surface may change between two reads. And nvcc lifts any asm that is not volatile out of its condition,
 * though a fetch faults if the condition was there to keep a bad handle from it. */
static bool takes_handle(Arena *arena, const char *template) {
    Strings opcodes = template_opcodes(arena, template);
    FOR_EACH(opcode, opcodes) {
        if (ptx_operation(*opcode)) return true;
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
        if (machine == MACHINE_COUNT &&
            (inputs.items[i].source != SOURCE_CONSTANT || inputs.items[i].conversion_count))
            return fail(
                error, "the constraint \"n\" needs a constant. Use a register, or a function for each value");
        /* An immediate is printed with its sign, and clang so turns `true` into -1. nvcc prints 1. */
        if (machine == MACHINE_COUNT && inputs.items[i].machine == MACHINE_I1) machine = MACHINE_I32;
        if (machine != MACHINE_COUNT && !value_fit(&inputs.items[i], machine))
            return fail(error, "an input of its asm does not fit the constraint \"%c\"",
                        instruction.inputs[i]);
    }
    for (unsigned i = 0; instruction.outputs[i]; i++) output_order[i] = i;
    instruction.opcode = template_opcode(arena, instruction.template);
    instruction.is_volatile |= takes_handle(arena, instruction.template);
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
