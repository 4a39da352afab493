#include "jobs/lookup/describe.h"

#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/llvm_asm.h"
#include "ptx/template.h"

#include <inttypes.h>
#include <string.h>

size_t case_of(const Wrapper *wrapper, int64_t value) {
    size_t index = 0;
    while (index + 1 < wrapper->cases.count && wrapper->cases.items[index] != value) index++;
    return index;
}

size_t default_case(const Wrapper *wrapper) {
    if (wrapper->selector < 0) return 0;
    const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
    return selector->has_default ? case_of(wrapper, selector->default_value) : 0;
}

static const char *cuda_type(Arena *arena, Type type) {
    if (type.scalar->kind == SCALAR_HANDLE && !type.is_pointer)
        return equal(type.scalar->name, "texture") ? "cudaTextureObject_t" : "cudaSurfaceObject_t";
    return replace_all(arena, type_c_name(arena, type), "tp_bool", "bool");
}

const char *call_signature(Arena *arena, const Catalog *catalog, const Wrapper *wrapper,
                           const Wrapper *other) {
    if (other && (!wrapper->element.scalar || other->parameters.count != wrapper->parameters.count))
        other = NULL;
    Strings parameters = {0};
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        const char *type =
            parameter->enumeration ? parameter->enumeration : cuda_type(arena, parameter->type);
        if (other && type_equal(parameter->type, wrapper->element) &&
            type_equal(other->parameters.items[i].type, other->element))
            type = "T";
        const char *text = c_declaration(arena, type, parameter->name);
        if (parameter->has_default)
            text = format(arena, "%s = %s", text,
                          parameter_argument(arena, catalog, parameter, parameter->default_value));
        list_add(arena, &parameters, text);
    }
    bool returns_element =
        other && type_equal(wrapper->result, wrapper->element) && type_equal(other->result, other->element);
    return format(arena, "%s %s%s(%s)", returns_element ? "T" : cuda_type(arena, wrapper->result),
                  wrapper->origin == ORIGIN_TOOLKIT ? "" : "tp::",
                  other ? format(arena, "%s<T>", wrapper->function) : wrapper_call(arena, wrapper),
                  join(arena, parameters, ", "));
}

static const char *llvm_arguments(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                                  const Values *inputs) {
    Strings arguments = {0};
    for (size_t i = 0; instruction->inputs[i]; i++) {
        Machine machine = instruction_input_machine(instruction, i);
        const Value *value = inputs ? &inputs->items[i] : NULL;
        if (machine == MACHINE_COUNT) machine = value ? value_machine(value) : MACHINE_I32;
        const char *name = format(arena, "%%operand%zu", strlen(instruction->outputs) + i);
        if (value && value->source == SOURCE_PARAMETER)
            name = format(arena, "%%%s", value_source_text(arena, wrapper, value));
        if (value && value->source == SOURCE_CONSTANT && !machines[machine].is_float &&
            !value->conversion_count)
            name = format(arena, "%" PRId64, value_signed(value));
        list_add(arena, &arguments, format(arena, "%s %s", machines[machine].llvm, name));
    }
    return join(arena, arguments, ", ");
}

/* Immediates stay operands, because an instruction by itself has no values for them. */
static const char *llvm_callee(Arena *arena, const Instruction *instruction) {
    return format(arena, "asm %s%s, \"%s\"", instruction->is_volatile ? "sideeffect " : "",
                  llvm_string(arena, template_to_llvm(arena, instruction->template)),
                  instruction_constraints(arena, instruction));
}

static void add_operands(Arena *arena, InstructionAnswer *answer, const Wrapper *wrapper,
                         const Values *inputs) {
    const Instruction *instruction = &answer->instruction;
    size_t outputs = strlen(instruction->outputs);
    for (size_t i = 0; i < outputs + strlen(instruction->inputs); i++) {
        const char *constraint = i < outputs ? format(arena, "=%c", instruction->outputs[i])
                                             : format(arena, "%c", instruction->inputs[i - outputs]);
        const char *value =
            inputs && i >= outputs ? value_text(arena, wrapper, &inputs->items[i - outputs]) : NULL;
        list_add(arena, &answer->operands,
                 (OperandAnswer){i, constraint, value, operand_meaning(arena, instruction, i)});
    }
}

InstructionAnswer describe_instruction(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                                       const Values *inputs) {
    const char *call = format(arena, "%scall %s", *instruction->outputs ? "%result = " : "",
                              llvm_aggregate(arena, llvm_output_types(arena, instruction)));
    const char *arguments = llvm_arguments(arena, instruction, wrapper, inputs);
    InstructionAnswer answer = {
        .instruction = *instruction,
        .constraints = instruction_constraints(arena, instruction),
        .llvm_asm = format(arena, "%s %s(%s)", call, llvm_callee(arena, instruction), arguments),
    };
    if (instruction->intrinsic)
        answer.llvm_call = format(arena, "%s @%s(%s)", call, instruction->intrinsic, arguments);
    else
        answer.no_intrinsic = why_no_intrinsic(arena, instruction);
    add_operands(arena, &answer, wrapper, inputs);
    return answer;
}

static void add_results(Arena *arena, CallAnswer *call, Type type, const char *name, Values values) {
    for (unsigned i = 0; i < values.count; i++) {
        list_add(arena, &call->results,
                 (ResultAnswer){type_field_of(arena, type, name, i),
                                value_text(arena, call->summary.wrapper, &values.items[i]),
                                conversion_meaning(arena, &values.items[i])});
    }
}

static CaseSummary summarise_case(Arena *arena, const Wrapper *wrapper, size_t index) {
    CaseSummary summary = {0};
    FOR_EACH(step, wrapper->steps) {
        const Instruction *instruction = step->instructions.items[index];
        list_add(arena, &summary.opcodes, instruction->opcode);
        list_add(arena, &summary.intrinsics, instruction->intrinsic);
    }
    return summary;
}

static void add_cases(Arena *arena, const Catalog *catalog, CallAnswer *call, size_t shown) {
    const Wrapper *wrapper = call->summary.wrapper;
    const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
    call->selector = selector->name;
    for (size_t i = 0; i < wrapper->cases.count; i++) {
        int64_t value = wrapper->cases.items[i];
        list_add(arena, &call->cases,
                 (CaseAnswer){value, parameter_argument(arena, catalog, selector, value), i == shown,
                              summarise_case(arena, wrapper, i)});
    }
}

WrapperSummary summarise_wrapper(Arena *arena, const Wrapper *wrapper) {
    return (WrapperSummary){wrapper, wrapper_call(arena, wrapper),
                            wrapper->element.scalar ? type_name(arena, wrapper->element) : NULL,
                            summarise_case(arena, wrapper, default_case(wrapper))};
}

CallAnswer describe_wrapper(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, size_t shown) {
    CallAnswer call = {.summary = summarise_wrapper(arena, wrapper),
                       .signature = call_signature(arena, catalog, wrapper, NULL),
                       .c_signature = c_signature(arena, wrapper)};
    FOR_EACH(step, wrapper->steps) {
        list_add(arena, &call.instructions,
                 describe_instruction(arena, step->instructions.items[shown], wrapper, &step->inputs));
    }
    add_results(arena, &call, wrapper->result, "result", wrapper->results);
    FOR_EACH(parameter, wrapper->parameters) {
        const char *target = format(arena, parameter->type.lanes ? "(*%s)" : "*%s", parameter->name);
        add_results(arena, &call, type_pointee(parameter->type), target, parameter->stores);
    }
    if (wrapper->selector >= 0) add_cases(arena, catalog, &call, shown);
    return call;
}
