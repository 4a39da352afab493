#include "jobs/lookup/describe.h"

#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/llvm_asm.h"
#include "jobs/lookup/meaning.h"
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

static json_t *describe_operands(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                                 const Values *inputs) {
    json_t *operands = json_array();
    size_t outputs = strlen(instruction->outputs);
    for (size_t i = 0; i < outputs + strlen(instruction->inputs); i++) {
        const char *constraint = i < outputs ? format(arena, "=%c", instruction->outputs[i])
                                             : format(arena, "%c", instruction->inputs[i - outputs]);
        const char *value =
            inputs && i >= outputs ? value_text(arena, wrapper, &inputs->items[i - outputs]) : NULL;
        Meaning meaning = operand_meaning(arena, instruction, i);
        json_array_append_new(operands, json_pack("{sI ss ss? ss? ss?}", "number", (json_int_t)i,
                                                  "constraint", constraint, "value", value, "role",
                                                  meaning.role, "meaning", meaning.text));
    }
    return operands;
}

json_t *describe_instruction(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                             const Values *inputs) {
    const char *call = format(arena, "%scall %s", *instruction->outputs ? "%result = " : "",
                              llvm_aggregate(arena, llvm_output_types(arena, instruction)));
    const char *arguments = llvm_arguments(arena, instruction, wrapper, inputs);
    return json_pack(
        "{ss ss ss sb ss? ss? ss? ss? ss so}", "opcode", instruction->opcode, "asm", instruction->template,
        "constraints", instruction_constraints(arena, instruction), "volatile", instruction->is_volatile,
        "intrinsic", instruction->intrinsic, "declaration", instruction->declaration, "no_intrinsic",
        instruction->intrinsic ? NULL : why_no_intrinsic(arena, instruction), "llvm_call",
        instruction->intrinsic ? format(arena, "%s @%s(%s)", call, instruction->intrinsic, arguments) : NULL,
        "llvm_asm", format(arena, "%s %s(%s)", call, llvm_callee(arena, instruction), arguments), "operands",
        describe_operands(arena, instruction, wrapper, inputs));
}

static void add_results(Arena *arena, json_t *results, const Wrapper *wrapper, Type type, const char *name,
                        Values values) {
    for (unsigned i = 0; i < values.count; i++) {
        json_array_append_new(results, json_pack("{ss ss ss?}", "target", type_field_of(arena, type, name, i),
                                                 "value", value_text(arena, wrapper, &values.items[i]),
                                                 "conversion", conversion_meaning(arena, &values.items[i])));
    }
}

/* The opcodes and the intrinsics of one case, a step at a time. */
static json_t *summarise_case(const Wrapper *wrapper, size_t index) {
    json_t *opcodes = json_array(), *intrinsics = json_array();
    FOR_EACH(step, wrapper->steps) {
        const Instruction *instruction = step->instructions.items[index];
        json_array_append_new(opcodes, json_string(instruction->opcode));
        json_array_append_new(intrinsics, json_pack("s?", instruction->intrinsic));
    }
    return json_pack("{so so}", "opcodes", opcodes, "intrinsics", intrinsics);
}

static json_t *describe_selector(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, size_t shown) {
    if (wrapper->selector < 0) return json_null();
    const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
    json_t *cases = json_array();
    for (size_t i = 0; i < wrapper->cases.count; i++) {
        int64_t value = wrapper->cases.items[i];
        json_t *entry = json_pack("{sI ss sb}", "value", (json_int_t)value, "name",
                                  parameter_argument(arena, catalog, selector, value), "shown", i == shown);
        json_object_update_new(entry, summarise_case(wrapper, i));
        json_array_append_new(cases, entry);
    }
    return json_pack("{ss so}", "parameter", selector->name, "cases", cases);
}

static json_t *identify(Arena *arena, const Wrapper *wrapper) {
    return json_pack("{ss ss ss ss? ss ss sb si}", "name", wrapper->name, "call",
                     wrapper_call(arena, wrapper), "function", wrapper->function, "element",
                     wrapper->element.scalar ? type_name(arena, wrapper->element) : NULL, "family",
                     wrapper->family, "origin", origin_names[wrapper->origin], "sparse", wrapper->is_sparse,
                     "min_arch", wrapper->min_arch);
}

json_t *summarise_wrapper(Arena *arena, const Wrapper *wrapper) {
    json_t *summary = identify(arena, wrapper);
    json_object_update_new(summary, summarise_case(wrapper, default_case(wrapper)));
    return summary;
}

json_t *describe_wrapper(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, size_t shown) {
    json_t *instructions = json_array(), *results = json_array(), *answer = identify(arena, wrapper);
    FOR_EACH(step, wrapper->steps) {
        json_array_append_new(instructions, describe_instruction(arena, step->instructions.items[shown],
                                                                 wrapper, &step->inputs));
    }
    add_results(arena, results, wrapper, wrapper->result, "result", wrapper->results);
    FOR_EACH(parameter, wrapper->parameters) {
        const char *target = format(arena, parameter->type.lanes ? "(*%s)" : "*%s", parameter->name);
        add_results(arena, results, wrapper, type_pointee(parameter->type), target, parameter->stores);
    }
    json_object_update_new(answer, json_pack("{ss ss so so so}", "signature",
                                             call_signature(arena, catalog, wrapper, NULL), "c_signature",
                                             c_signature(arena, wrapper), "selector",
                                             describe_selector(arena, catalog, wrapper, shown),
                                             "instructions", instructions, "results", results));
    return answer;
}
