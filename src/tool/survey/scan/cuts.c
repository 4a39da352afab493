#include "survey/scan/cuts.h"

#include "catalog/value.h"

#include <string.h>

/* Returns the new step's output. */
static Value add_move(Arena *arena, Wrapper *wrapper, Value input) {
    Value output = {.source = SOURCE_OUTPUT, .machine = value_machine(&input)};
    FOR_EACH(step, wrapper->steps) output.index += (unsigned)strlen(step_instruction(step)->outputs);
    const MachineInfo *machine = &machines[output.machine];
    Instruction *move = arena_new(arena, Instruction, 1);
    move->opcode = format(arena, "mov.b%u", machine->bits);
    move->template = format(arena, "%s %%0, %%1;", move->opcode);
    move->outputs = move->inputs = format(arena, "%c", machine->constraint);
    Step step = {0};
    list_add(arena, &step.inputs, input);
    while (step.instructions.count < wrapper_case_count(wrapper)) list_add(arena, &step.instructions, move);
    list_add(arena, &wrapper->steps, step);
    return output;
}

/* The caller may cut the bits of an output, too. Those of an argument are its own affair, unless we cut them.
 */
static void protect(Arena *arena, Wrapper *wrapper, Value *value) {
    const Conversion *end = value->conversions + value->conversion_count;
    Value bits = *value;
    for (bits.conversion_count = 0; bits.conversion_count < value->conversion_count;) {
        bool is_float = machines[value_machine(&bits)].is_float;
        const Conversion *next = &value->conversions[bits.conversion_count++];
        if (!is_float || next->kind != CONVERT_BITCAST) continue;
        if (value->source != SOURCE_OUTPUT && (next + 1 == end || next[1].kind != CONVERT_TRUNC)) continue;
        Value moved = add_move(arena, wrapper, bits);
        while (++next < end) value_convert(&moved, next->kind, next->to);
        *value = moved;
        return;
    }
}

void cuts_protect(Arena *arena, Wrapper *wrapper) {
    FOR_EACH(value, wrapper->results) protect(arena, wrapper, value);
    FOR_EACH(parameter, wrapper->parameters) {
        FOR_EACH(value, parameter->stores) protect(arena, wrapper, value);
    }
}
