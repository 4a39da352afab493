#include "catalog/role.h"

#include "ptx/template.h"

#include <string.h>

const char *const role_names[ROLE_COUNT] = {
    [ROLE_RESULT] = "result",
    [ROLE_RESIDENT] = "resident",
    [ROLE_HANDLE] = "handle",
    [ROLE_SAMPLER] = "sampler",
    [ROLE_COORDINATE] = "coordinate",
    [ROLE_LAYER] = "layer",
    [ROLE_SAMPLE] = "sample",
    [ROLE_LEVEL] = "level",
    [ROLE_GRADIENT_X] = "gradient_x",
    [ROLE_GRADIENT_Y] = "gradient_y",
    [ROLE_OFFSET] = "offset",
    [ROLE_COMPARE] = "compare",
    [ROLE_VALUE] = "value",
    [ROLE_PADDING] = "padding",
    [ROLE_BOUNDARY_MODE] = "boundary_mode",
    [ROLE_CHANNEL] = "channel",
    [ROLE_SELECTOR] = "selector",
};

const char *const unit_names[UNIT_COUNT] = {
    [UNIT_BYTES] = "bytes",         [UNIT_TEXELS] = "texels", [UNIT_POSITION] = "position",
    [UNIT_DIRECTION] = "direction", [UNIT_LAYERS] = "layers", [UNIT_LEVELS] = "levels",
};

static Purpose purpose_of(Role role, Unit unit, size_t place) {
    return (Purpose){.role = role, .unit = unit, .place = (unsigned)place};
}

static Unit coordinate_unit(const PtxInstruction *ptx, size_t axis) {
    if (ptx->operation->on_surface)
        return axis == 0 && ptx_has_modifier(ptx->opcode, "b") ? UNIT_BYTES : UNIT_TEXELS;
    if (ptx->geometry->cube) return UNIT_DIRECTION;
    return ends_with(ptx->opcode, ".s32") ? UNIT_TEXELS : UNIT_POSITION;
}

/* PTX pads a vector of three to four. */
static Purpose along_axis(const PtxInstruction *ptx, Role role, Unit unit, size_t axis) {
    return axis < ptx->geometry->dimensions ? purpose_of(role, unit, axis)
                                            : purpose_of(ROLE_PADDING, UNIT_NONE, axis);
}

static Purpose coordinate_purpose(const PtxInstruction *ptx, size_t place) {
    if (ptx->geometry->multisample && place-- == 0) return purpose_of(ROLE_SAMPLE, UNIT_NONE, 0);
    if (ptx->geometry->layered && place-- == 0) return purpose_of(ROLE_LAYER, UNIT_LAYERS, 0);
    return along_axis(ptx, ROLE_COORDINATE, coordinate_unit(ptx, place), place);
}

static Unit result_unit(const PtxInstruction *ptx) {
    bool is_size = ptx_has_modifier(ptx->opcode, "width") || ptx_has_modifier(ptx->opcode, "height") ||
                   ptx_has_modifier(ptx->opcode, "depth");
    return is_size ? UNIT_TEXELS : UNIT_NONE;
}

Purpose purpose_at(const PtxInstruction *ptx, PtxRole operand, size_t place) {
    switch (operand) {
    case PTX_RESULT: return purpose_of(ROLE_RESULT, result_unit(ptx), place);
    case PTX_RESIDENT: return purpose_of(ROLE_RESIDENT, UNIT_NONE, 0);
    case PTX_HANDLE: return purpose_of(ROLE_HANDLE, UNIT_NONE, 0);
    case PTX_SAMPLER: return purpose_of(ROLE_SAMPLER, UNIT_NONE, 0);
    case PTX_LEVEL: return purpose_of(ROLE_LEVEL, UNIT_LEVELS, 0);
    case PTX_COMPARE: return purpose_of(ROLE_COMPARE, UNIT_NONE, 0);
    case PTX_VALUE: return purpose_of(ROLE_VALUE, UNIT_NONE, place);
    default: break;
    }
    if (!ptx->geometry) return (Purpose){0};
    if (operand == PTX_COORDINATES) return coordinate_purpose(ptx, place);
    if (operand == PTX_OFFSET) return along_axis(ptx, ROLE_OFFSET, UNIT_TEXELS, place);
    Role role = operand == PTX_GRADIENT_X ? ROLE_GRADIENT_X : ROLE_GRADIENT_Y;
    return along_axis(ptx, role, coordinate_unit(ptx, place), place);
}

/* Adds a use to those that `known` stands for, which are none while it has no source. Padding gives way to
 * any other use. Of uses that disagree, only what they share is kept. */
static void add_use(Purpose *known, Purpose use) {
    if (!use.source || (known->source && use.role == ROLE_PADDING)) return;
    if (!known->source || known->role == ROLE_PADDING) *known = use;
    if (known->role != use.role) known->role = ROLE_NONE;
    if (known->role != use.role || known->unit != use.unit) known->unit = UNIT_NONE;
}

Purpose *operand_purposes(Arena *arena, const Instruction *instruction) {
    size_t count = strlen(instruction->outputs) + strlen(instruction->inputs);
    Purpose *purposes = arena_new(arena, Purpose, count + 1);
    PtxInstruction ptx;
    bool is_known = instruction_parse(arena, instruction, &ptx);
    for (PtxRole role = 0; is_known && role < PTX_ROLE_COUNT; role++) {
        for (size_t place = 0; place < ptx.operands[role].count; place++) {
            int operand = template_operand(ptx.operands[role].items[place]);
            Purpose use = purpose_at(&ptx, role, place);
            use.source = instruction;
            if (operand >= 0 && (size_t)operand < count) add_use(&purposes[operand], use);
        }
    }
    for (size_t i = 0; i < count; i++) purposes[i].source = instruction;
    return purposes;
}

/* Whether the instructions differ in nothing but which of the three or four `modifiers` they have. */
static bool differ_in(Arena *arena, Instructions instructions, const char *const modifiers[4]) {
    const char *first = NULL;
    FOR_EACH(at, instructions) {
        const char *rest = NULL, *opcode = (*at)->opcode;
        for (size_t i = 0; i < 4 && modifiers[i]; i++) {
            if (!ptx_operation((*at)->id) || !ptx_has_modifier(opcode, modifiers[i])) continue;
            const char *without =
                replace_all(arena, format(arena, "%s.", opcode), format(arena, ".%s.", modifiers[i]), ".");
            rest = replace_all(arena, (*at)->template, opcode, without);
        }
        if (!first) first = rest;
        if (!rest || !equal(rest, first)) return false;
    }
    return true;
}

static Role selector_role(Arena *arena, const Wrapper *wrapper) {
    static const char *const modes[4] = {"zero", "clamp", "trap"}, *const channels[4] = {"r", "g", "b", "a"};
    if (wrapper->steps.count != 1) return ROLE_SELECTOR;
    Instructions instructions = wrapper->steps.items[0].instructions;
    if (differ_in(arena, instructions, modes)) return ROLE_BOUNDARY_MODE;
    return differ_in(arena, instructions, channels) ? ROLE_CHANNEL : ROLE_SELECTOR;
}

typedef LIST(Purpose) Purposes;

/* Adds the step's outputs to `outputs`, and its inputs to the uses of the parameters. */
static void add_step(Arena *arena, const Step *step, Purposes *outputs, ParameterPurpose *parameters) {
    size_t first = outputs->count, output_count = strlen(step_instruction(step)->outputs);
    for (size_t i = 0; i < output_count; i++) list_add(arena, outputs, (Purpose){0});
    FOR_EACH(instruction, step->instructions) {
        const Purpose *operands = operand_purposes(arena, *instruction);
        for (size_t i = first; i < outputs->count; i++) add_use(&outputs->items[i], operands[i - first]);
        for (size_t i = 0; i < step->inputs.count; i++) {
            const Value *input = &step->inputs.items[i];
            if (input->source == SOURCE_PARAMETER)
                add_use(&parameters[input->index].fields[input->field], operands[output_count + i]);
        }
    }
}

static Purpose output_purpose(Purposes outputs, const Value *value) {
    return value->source == SOURCE_OUTPUT && value->index < outputs.count ? outputs.items[value->index]
                                                                          : (Purpose){0};
}

WrapperPurposes wrapper_purposes(Arena *arena, const Wrapper *wrapper) {
    WrapperPurposes found = {arena_new(arena, ParameterPurpose, wrapper->parameters.count + 1),
                             arena_new(arena, Purpose, wrapper->results.count + 1)};
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        found.parameters[i].fields =
            arena_new(arena, Purpose, type_field_count(wrapper->parameters.items[i].type));
    Purposes outputs = {0};
    FOR_EACH(step, wrapper->steps) add_step(arena, step, &outputs, found.parameters);
    for (size_t i = 0; i < wrapper->results.count; i++)
        found.results[i] = output_purpose(outputs, &wrapper->results.items[i]);
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        ParameterPurpose *purpose = &found.parameters[i];
        FOR_EACH(store, parameter->stores) add_use(&purpose->fields[0], output_purpose(outputs, store));
        for (unsigned field = 0; field < type_field_count(parameter->type); field++)
            add_use(&purpose->whole, purpose->fields[field]);
        if ((int)i == wrapper->selector)
            purpose->whole = purpose->fields[0] = purpose_of(selector_role(arena, wrapper), UNIT_NONE, 0);
    }
    return found;
}
