#include "catalog/catalog.h"

#include "ptx/template.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const origin_names[ORIGIN_COUNT] = {"toolkit", "ptx", "user"};

const Wrapper *catalog_wrapper(const Catalog *catalog, const char *name) {
    FOR_EACH(wrapper, catalog->wrappers) {
        if (equal(wrapper->name, name)) return wrapper;
    }
    return NULL;
}

Instruction *catalog_instruction(const Catalog *catalog, const char *id) {
    FOR_EACH(instruction, catalog->instructions) {
        if (equal((*instruction)->id, id)) return *instruction;
    }
    return NULL;
}

const Enumeration *catalog_enumeration(const Catalog *catalog, const char *name) {
    FOR_EACH(enumeration, catalog->enumerations) {
        if (equal(enumeration->name, name)) return enumeration;
    }
    return NULL;
}

Strings catalog_families(Arena *arena, const Catalog *catalog) {
    Strings families = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!strings_contain(families, wrapper->family)) list_add(arena, &families, wrapper->family);
    }
    return families;
}

static int compare_groups(const Wrapper *a, const Wrapper *b) {
    int order = (int)a->origin - (int)b->origin;
    if (!order) order = strcmp(a->family, b->family);
    if (!order) order = strcmp(a->function, b->function);
    if (!order) order = a->is_sparse - b->is_sparse;
    return order ? order : !b->element.scalar - !a->element.scalar;
}

size_t catalog_group_size(const Catalog *catalog, const Wrapper *first) {
    const Wrapper *end = catalog->wrappers.items + catalog->wrappers.count, *next = first + 1;
    while (next < end && compare_groups(first, next) == 0) next++;
    return (size_t)(next - first);
}

static int compare_wrappers(const void *left, const void *right) {
    const Wrapper *a = left, *b = right;
    int order = compare_groups(a, b);
    if (!order && a->element.scalar) order = type_compare(a->element, b->element);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_instructions(const void *a, const void *b) {
    return strcmp((*(Instruction *const *)a)->id, (*(Instruction *const *)b)->id);
}

bool instruction_parse(Arena *arena, const Instruction *instruction, PtxInstruction *parsed) {
    if (instruction->parsed) *parsed = *instruction->parsed;
    return instruction->parsed || template_parse(arena, instruction->template, parsed);
}

void catalog_finish(Arena *arena, Catalog *catalog) {
    FOR_EACH(instruction, catalog->instructions) {
        PtxInstruction *parsed = arena_new(arena, PtxInstruction, 1);
        (*instruction)->parsed = template_parse(arena, (*instruction)->template, parsed) ? parsed : NULL;
    }
    if (catalog->wrappers.count)
        qsort(catalog->wrappers.items, catalog->wrappers.count, sizeof(Wrapper), compare_wrappers);
    if (catalog->instructions.count)
        qsort(catalog->instructions.items, catalog->instructions.count, sizeof(Instruction *),
              compare_instructions);
}

const char *parameter_enumerator(const Catalog *catalog, const Parameter *parameter, int64_t value) {
    const Enumeration *enumeration = catalog_enumeration(catalog, parameter->enumeration);
    for (size_t i = 0; enumeration && i < enumeration->values.count; i++)
        if (enumeration->values.items[i].value == value) return enumeration->values.items[i].name;
    return NULL;
}

const char *parameter_argument(Arena *arena, const Catalog *catalog, const Parameter *parameter,
                               int64_t value) {
    const char *name = parameter_enumerator(catalog, parameter, value);
    return name ? name : format(arena, "%" PRId64, value);
}

const char *parameter_to_source(Arena *arena, const Parameter *parameter, const char *argument) {
    const char *type = parameter->source_type;
    if (!type) return argument;
    const char *mark = parameter->type.is_pointer && !ends_with(type, "*") ? strrchr(type, '&') : NULL;
    /* A cast to a constant reference could make a copy, so it is the pointer that is cast. */
    return mark ? format(arena, "*(%.*s*%s)%s", (int)(mark - type), type, mark + 1, argument)
                : format(arena, "(%s)%s", type, argument);
}

Wrapper wrapper_copy(Arena *arena, const Wrapper *wrapper) {
    Wrapper copy = *wrapper;
    copy.parameters.items = NULL;
    copy.parameters.count = 0;
    FOR_EACH(parameter, wrapper->parameters) list_add(arena, &copy.parameters, *parameter);
    return copy;
}

static bool reads(Values values, size_t parameter) {
    FOR_EACH(value, values) {
        if (value->source == SOURCE_PARAMETER && value->index == parameter) return true;
    }
    return false;
}

bool wrapper_reads(const Wrapper *wrapper, const Parameter *parameter) {
    size_t index = (size_t)(parameter - wrapper->parameters.items);
    bool is_read = reads(wrapper->results, index);
    FOR_EACH(step, wrapper->steps) is_read |= reads(step->inputs, index);
    FOR_EACH(other, wrapper->parameters) is_read |= reads(other->stores, index);
    return is_read;
}

Parameters wrapper_stores(Arena *arena, const Wrapper *wrapper) {
    Parameters parameters = {0};
    FOR_EACH(index, wrapper->store_order) list_add(arena, &parameters, &wrapper->parameters.items[*index]);
    FOR_EACH(parameter, wrapper->parameters) {
        if (parameter->stores.count && !wrapper->store_order.count) list_add(arena, &parameters, parameter);
    }
    return parameters;
}

bool wrapper_only_writes(const Wrapper *wrapper, const Parameter *parameter) {
    return parameter->stores.count && !wrapper_reads(wrapper, parameter);
}

bool wrapper_has_same_signature(const Wrapper *a, const Wrapper *b) {
    bool same = type_equal(a->result, b->result) && a->parameters.count == b->parameters.count;
    for (size_t i = 0; same && i < a->parameters.count; i++) {
        const Parameter *first = &a->parameters.items[i], *second = &b->parameters.items[i];
        same = type_equal(first->type, second->type) &&
               wrapper_only_writes(a, first) == wrapper_only_writes(b, second);
    }
    return same;
}

size_t wrapper_case_count(const Wrapper *wrapper) {
    return wrapper->selector < 0 ? 1 : wrapper->cases.count;
}

const char *wrapper_call(Arena *arena, const Wrapper *wrapper) {
    if (!wrapper->element.scalar) return wrapper->function;
    return format(arena, "%s<%s>", wrapper->function, type_c_name(arena, wrapper->element));
}

Machine wrapper_output_machine(const Wrapper *wrapper, unsigned output) {
    FOR_EACH(step, wrapper->steps) {
        const char *outputs = step_instruction(step)->outputs;
        if (output < strlen(outputs)) return machine_of_constraint(outputs[output]);
        output -= (unsigned)strlen(outputs);
    }
    return MACHINE_COUNT;
}

const Instruction *wrapper_instruction(const Wrapper *wrapper) {
    return step_instruction(&wrapper->steps.items[0]);
}

const Instruction *step_instruction(const Step *step) {
    return step->instructions.items[0];
}

int instruction_tie(const Instruction *instruction, size_t input) {
    char letter = instruction->inputs[input];
    if (letter != '+') return isdigit((unsigned char)letter) ? letter - '0' : -1;
    size_t earlier = 0;
    while (input--) earlier += instruction->inputs[input] == '+';
    return (int)instruction->later_ties.items[earlier];
}

bool instruction_clobbers_early(const Instruction *instruction, unsigned output) {
    FOR_EACH(early, instruction->early_clobbers) {
        if (*early == output) return true;
    }
    return false;
}

static bool indexes_equal(Indexes a, Indexes b) {
    return a.count == b.count && (!a.count || memcmp(a.items, b.items, a.count * sizeof(unsigned)) == 0);
}

bool instruction_has_same_operands(const Instruction *a, const Instruction *b) {
    return equal(a->outputs, b->outputs) && equal(a->inputs, b->inputs) &&
           indexes_equal(a->later_ties, b->later_ties);
}

bool instruction_equal(const Instruction *a, const Instruction *b) {
    return equal(a->template, b->template) && instruction_has_same_operands(a, b) &&
           indexes_equal(a->early_clobbers, b->early_clobbers) && a->is_volatile == b->is_volatile &&
           a->clobbers_memory == b->clobbers_memory;
}

Machine instruction_input_machine(const Instruction *instruction, size_t input) {
    int tie = instruction_tie(instruction, input);
    return machine_of_constraint(*(tie < 0 ? &instruction->inputs[input] : &instruction->outputs[tie]));
}

const char *instruction_constraints(Arena *arena, const Instruction *instruction) {
    Strings parts = {0};
    for (unsigned i = 0; instruction->outputs[i]; i++)
        list_add(arena, &parts,
                 format(arena, "=%s%c", instruction_clobbers_early(instruction, i) ? "&" : "",
                        instruction->outputs[i]));
    for (size_t i = 0; instruction->inputs[i]; i++) {
        int tie = instruction_tie(instruction, i);
        list_add(arena, &parts,
                 tie < 0 ? format(arena, "%c", instruction->inputs[i]) : format(arena, "%d", tie));
    }
    if (instruction->clobbers_memory) list_add(arena, &parts, "~{memory}");
    return join(arena, parts, ",");
}

int wrapper_ptx_version(const Wrapper *wrapper) {
    int version = 0;
    FOR_EACH(step, wrapper->steps) {
        FOR_EACH(at, step->instructions)
        version = (*at)->ptx_version > version ? (*at)->ptx_version : version;
    }
    return version;
}
