#include "emit/routine.h"

#include "catalog/value.h"
#include "emit/llvm_asm.h"
#include "util/name_set.h"

#include <string.h>

static bool is_one_instruction(const Wrapper *wrapper) {
    if (wrapper->origin == ORIGIN_USER || wrapper->steps.count != 1) return false;
    FOR_EACH(instruction, wrapper->steps.items[0].instructions) {
        if (!instruction_is_single(*instruction) || strchr((*instruction)->inputs, 'n')) return false;
    }
    return true;
}

/* Its parameters are named after what `wrapper` passes. */
static Wrapper instruction_routine(Arena *arena, const Wrapper *wrapper, Instruction *instruction) {
    static const char *const register_types[MACHINE_COUNT] = {
        [MACHINE_I16] = "ushort", [MACHINE_I32] = "uint",   [MACHINE_I64] = "ulonglong",
        [MACHINE_F32] = "float",  [MACHINE_F64] = "double",
    };
    /* No wrapper's name starts like this. */
    Wrapper routine = {.name = format(arena, "texprobe_%s", replace_all(arena, instruction->id, ".", "_")),
                       .function = wrapper->function,
                       .family = wrapper->family,
                       .origin = wrapper->origin,
                       .min_arch = wrapper->min_arch,
                       .selector = -1};
    Step step = {0};
    Strings names = {0};
    list_add(arena, &step.instructions, instruction);
    FOR_EACH(input, wrapper->steps.items[0].inputs) {
        Parameter parameter = {
            .name = input->source == SOURCE_PARAMETER
                        ? replace_all(arena, value_source_text(arena, wrapper, input), ".", "_")
                        : "constant"};
        while (strings_contain(names, parameter.name)) parameter.name = format(arena, "%s_", parameter.name);
        list_add(arena, &names, parameter.name);
        type_parse(register_types[value_machine(input)], &parameter.type);
        list_add(arena, &routine.parameters, parameter);
        list_add(arena, &step.inputs, value_parameter(&routine, (unsigned)step.inputs.count, 0));
    }
    list_add(arena, &routine.steps, step);
    for (unsigned i = 0; instruction->outputs[i]; i++) {
        Machine machine = machine_of_constraint(instruction->outputs[i]);
        list_add(arena, &routine.results, (Value){.source = SOURCE_OUTPUT, .index = i, .machine = machine});
    }
    return routine;
}

Routines routines_of(Arena *arena, const Catalog *catalog) {
    Routines routines = {0};
    NameSet seen = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!is_one_instruction(wrapper)) {
            list_add(arena, &routines, *wrapper);
            continue;
        }
        FOR_EACH(instruction, wrapper->steps.items[0].instructions) {
            if (name_set_add(arena, &seen, (*instruction)->id))
                list_add(arena, &routines, instruction_routine(arena, wrapper, *instruction));
        }
    }
    return routines;
}

const char *routine_summary(Arena *arena, const Wrapper *routine) {
    Strings parts = {0};
    FOR_EACH(step, routine->steps) {
        for (size_t i = 0; i < step_choice_count(step); i++) {
            const Instruction *instruction = step->instructions.items[i];
            if (*instruction->opcode) list_add(arena, &parts, instruction->opcode);
            if (instruction->intrinsic) list_add(arena, &parts, instruction->intrinsic);
        }
    }
    return format(arena, "%s: %s", wrapper_call(arena, routine), join(arena, parts, ", "));
}
