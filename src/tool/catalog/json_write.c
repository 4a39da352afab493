#include "catalog/json.h"

#include "catalog/role.h"
#include "catalog/value.h"
#include "ptx/instruction.h"

#include "util/json.h"
#include <string.h>

static json_t *values_to_json(Arena *arena, const Wrapper *wrapper, Values values) {
    json_t *array = json_array();
    FOR_EACH(value, values) json_array_append_new(array, json_string(value_text(arena, wrapper, value)));
    return array;
}

/* A flag that is false is left out, as is any key whose value is NULL here. */
static json_t *flag(bool value) {
    return value ? json_true() : NULL;
}

static json_t *indexes_to_json(Indexes indexes) {
    json_t *array = indexes.count ? json_array() : NULL;
    FOR_EACH(index, indexes) json_array_append_new(array, json_integer(*index));
    return array;
}

static json_t *purpose_to_json(Purpose purpose) {
    return json_pack("{ss* ss*}", "role", role_names[purpose.role], "unit", unit_names[purpose.unit]);
}

static json_t *operands_to_json(Arena *arena, const Instruction *instruction) {
    if (!ptx_operation(instruction->id)) return NULL;
    json_t *array = json_array();
    const Purpose *purposes = operand_purposes(arena, instruction);
    for (size_t i = 0; i < strlen(instruction->outputs) + strlen(instruction->inputs); i++)
        json_array_append_new(array, purpose_to_json(purposes[i]));
    return array;
}

static json_t *instruction_to_json(Arena *arena, const Instruction *instruction) {
    int version = instruction->ptx_version;
    return json_pack("{ss ss ss ss ss so* so* so* so* so* so* ss* ss* so*}", "id", instruction->id, "opcode",
                     instruction->opcode, "asm", instruction->template, "outputs", instruction->outputs,
                     "inputs", instruction->inputs, "ties", indexes_to_json(instruction->later_ties),
                     "early_clobbers", indexes_to_json(instruction->early_clobbers), "volatile",
                     flag(instruction->is_volatile), "clobbers_memory", flag(instruction->clobbers_memory),
                     "ptx_version", version ? json_sprintf("%d.%d", version / 10, version % 10) : NULL,
                     "min_arch", version ? json_integer(instruction->min_arch) : NULL, "intrinsic",
                     instruction->intrinsic, "declaration", instruction->declaration, "operands",
                     operands_to_json(arena, instruction));
}

static json_t *parameter_to_json(Arena *arena, const Wrapper *wrapper, const Parameter *parameter) {
    return json_pack("{ss ss ss* ss* so* so*}", "name", parameter->name, "type",
                     type_name(arena, parameter->type), "enum", parameter->enumeration, "source_type",
                     parameter->source_type, "default",
                     parameter->has_default ? json_integer(parameter->default_value) : NULL, "stores",
                     parameter->stores.count ? values_to_json(arena, wrapper, parameter->stores) : NULL);
}

static json_t *selector_to_json(const Wrapper *wrapper) {
    if (wrapper->selector < 0) return NULL;
    json_t *cases = json_array();
    FOR_EACH(value, wrapper->cases) json_array_append_new(cases, json_integer(*value));
    return json_pack("{ss so so*}", "parameter", wrapper->parameters.items[wrapper->selector].name, "cases",
                     cases, "no_default", flag(wrapper->has_no_default));
}

static json_t *wrapper_to_json(Arena *arena, const Wrapper *wrapper) {
    json_t *parameters = json_array(), *steps = json_array();
    const ParameterPurpose *purposes = wrapper_purposes(arena, wrapper).parameters;
    FOR_EACH(parameter, wrapper->parameters) {
        json_t *object = parameter_to_json(arena, wrapper, parameter);
        json_object_update_new(object, purpose_to_json(purposes++->whole));
        json_array_append_new(parameters, object);
    }
    FOR_EACH(step, wrapper->steps) {
        json_t *ids = json_array();
        FOR_EACH(instruction, step->instructions) json_array_append_new(ids, json_string((*instruction)->id));
        json_array_append_new(steps, json_pack("{so so}", "instructions", ids, "inputs",
                                               values_to_json(arena, wrapper, step->inputs)));
    }
    json_t *object = json_pack(
        "{ss ss ss* ss ss si so* so* ss* ss so so* so so}", "name", wrapper->name, "function",
        wrapper->function, "element", wrapper->element.scalar ? type_name(arena, wrapper->element) : NULL,
        "family", wrapper->family, "origin", origin_names[wrapper->origin], "min_arch", wrapper->min_arch,
        "sparse", flag(wrapper->is_sparse), "pointer_form", flag(wrapper->has_pointer_form), "shim",
        wrapper->shim, "result", type_name(arena, wrapper->result), "parameters", parameters, "selector",
        selector_to_json(wrapper), "steps", steps, "results",
        values_to_json(arena, wrapper, wrapper->results));
    json_object_update_new(object,
                           json_pack("{ss* so* so* ss* so* so*}", "tag", wrapper->tag, "store_order",
                                     indexes_to_json(wrapper->store_order), "only_on",
                                     wrapper->only_on.count ? strings_to_json(wrapper->only_on) : NULL,
                                     "source_name", wrapper->source_name, "older_below",
                                     wrapper->older ? json_integer(wrapper->older_below) : NULL, "older",
                                     wrapper->older ? wrapper_to_json(arena, wrapper->older) : NULL));
    return object;
}

static json_t *enumeration_to_json(const Enumeration *enumeration) {
    json_t *values = json_array();
    FOR_EACH(at, enumeration->values) {
        json_array_append_new(values, json_pack("{ss sI}", "name", at->name, "value", (json_int_t)at->value));
    }
    return json_pack("{ss so}", "name", enumeration->name, "values", values);
}

static int append(const char *bytes, size_t size, void *text) {
    text_add_bytes(text, bytes, size);
    return 0;
}

/* Takes the reference to `entry`. */
static void add_entry(Text *text, json_t *entry) {
    text_add(text, "%s\n", text->bytes[text->size - 1] == '}' ? "," : "");
    json_dump_callback(entry, append, text, JSON_COMPACT);
    json_decref(entry);
}

Text catalog_write(Arena *arena, const Catalog *catalog) {
    Text text = {.arena = arena};
    Strings probe_files = catalog->provenance.probe_files;
    text_add(&text, "{\n\"format\": %d,\n\"provenance\":", CATALOG_FORMAT);
    add_entry(&text, json_pack("{ss* ss* so*}", "toolkit", catalog->provenance.toolkit, "clang",
                               catalog->provenance.clang, "probe_files",
                               probe_files.count ? strings_to_json(probe_files) : NULL));
    text_add(&text, ",\n\"unlowered\": [");
    FOR_EACH(at, catalog->unlowered)
    add_entry(&text, json_pack("{ss ss}", "call", at->call, "reason", at->reason));
    text_add(&text, "\n],\n\"enums\": [");
    FOR_EACH(enumeration, catalog->enumerations) add_entry(&text, enumeration_to_json(enumeration));
    text_add(&text, "\n],\n\"instructions\": [");
    FOR_EACH(instruction, catalog->instructions) add_entry(&text, instruction_to_json(arena, *instruction));
    text_add(&text, "\n],\n\"wrappers\": [");
    FOR_EACH(wrapper, catalog->wrappers) add_entry(&text, wrapper_to_json(arena, wrapper));
    text_add(&text, "\n]\n}\n");
    return text;
}
