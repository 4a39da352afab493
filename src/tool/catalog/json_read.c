/* Format 2 only adds keys to format 1, so one reader takes both: what format 1 cannot say is absent. */
#include "catalog/json.h"

#include "catalog/arch.h"
#include "catalog/value.h"
#include "util/file.h"
#include "util/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Reading goes on past a fault, with harmless values, and reports the first. */
typedef struct {
    Arena *arena;
    Catalog *catalog;
    const char *entry; /* the one being read */
    const char *fault;
} Reader;

static bool expect(Reader *reader, bool holds, const char *key, const char *expected) {
    if (!holds && !reader->fault)
        reader->fault = format(reader->arena, "in %s, \"%s\" must be %s", reader->entry, key, expected);
    return holds;
}

static const char *optional_string(Reader *reader, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value) || !expect(reader, json_is_string(value), key, "a string")) return NULL;
    return copy_bytes(reader->arena, json_string_value(value), json_string_length(value));
}

static const char *read_string(Reader *reader, const json_t *object, const char *key) {
    const char *string = optional_string(reader, object, key);
    expect(reader, string, key, "a string");
    return string ? string : "";
}

static const char *read_identifier(Reader *reader, const json_t *object, const char *key) {
    const char *string = read_string(reader, object, key);
    expect(reader, is_identifier(string), key, "an identifier");
    return string;
}

static int64_t read_integer(Reader *reader, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    expect(reader, json_is_integer(value), key, "an integer");
    return json_integer_value(value);
}

static bool read_flag(Reader *reader, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    expect(reader, !value || json_is_boolean(value), key, "true or false");
    return json_is_true(value);
}

static const json_t *read_array(Reader *reader, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    expect(reader, json_is_array(value), key, "an array");
    return value;
}

static const json_t *optional_array(Reader *reader, const json_t *object, const char *key) {
    return json_object_get(object, key) ? read_array(reader, object, key) : NULL;
}

static Strings read_strings(Reader *reader, const json_t *object, const char *key) {
    const json_t *array = optional_array(reader, object, key);
    Strings strings = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *string = json_string_value(json_array_get(array, i));
        if (expect(reader, string, key, "strings"))
            list_add(reader->arena, &strings, format(reader->arena, "%s", string));
    }
    return strings;
}

/* Each is below `count`, and stands once. */
static Indexes read_indexes(Reader *reader, const json_t *object, const char *key, size_t count) {
    const json_t *array = optional_array(reader, object, key);
    Indexes indexes = {0};
    for (size_t i = 0; !reader->fault && i < json_array_size(array); i++) {
        size_t index = (size_t)json_integer_value(json_array_get(array, i));
        bool fits = json_is_integer(json_array_get(array, i)) && index < count;
        FOR_EACH(earlier, indexes) fits &= *earlier != index;
        if (expect(reader, fits, key, "different positions, counted from 0"))
            list_add(reader->arena, &indexes, (unsigned)index);
    }
    return indexes;
}

static int read_arch(Reader *reader, const json_t *object, const char *key) {
    int64_t arch = read_integer(reader, object, key);
    return expect(reader, arch >= 0 && arch < 1000, key, "a number such as 60") ? (int)arch : 0;
}

/* verify writes it into C++. */
static const char *read_source_name(Reader *reader, const json_t *object, const char *key) {
    const char *name = optional_string(reader, object, key);
    expect(reader, !name || !strpbrk(name, ";{}#\"\r\n"), key, "a name in C++");
    return name;
}

static int read_ptx_version(Reader *reader, const json_t *object) {
    const char *text = optional_string(reader, object, "ptx_version");
    char *end = NULL;
    long major = text ? strtol(text, &end, 10) : 0;
    bool fits = major > 0 && major < 100 && *end == '.' && isdigit((unsigned char)end[1]) && !end[2];
    expect(reader, !text || fits, "ptx_version", "a version such as \"8.1\"");
    return fits ? (int)major * 10 + end[1] - '0' : 0;
}

static Type read_type(Reader *reader, const json_t *object, const char *key) {
    Type type;
    if (!expect(reader, type_parse(read_string(reader, object, key), &type), key, "a type such as float4"))
        type_parse("int", &type);
    return type;
}

static Values read_values(Reader *reader, const Wrapper *wrapper, const json_t *object, const char *key) {
    const json_t *array = read_array(reader, object, key);
    Values values = {0};
    for (size_t i = 0; !reader->fault && i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        Value value;
        if (expect(reader, text && value_parse(wrapper, text, &value), key,
                   "parameters, outputs or constants"))
            list_add(reader->arena, &values, value);
    }
    return values;
}

static Values read_fields(Reader *reader, const Wrapper *wrapper, const json_t *object, const char *key,
                          Type type) {
    Values values = read_values(reader, wrapper, object, key);
    bool fits = values.count == type_field_count(type);
    FOR_EACH(value, values) fits &= value_machine(value) == type_field_machine(type);
    expect(reader, fits, key, "one value of the right type for each field");
    return values;
}

static void read_enumeration(Reader *reader, const json_t *object) {
    Enumeration enumeration = {.name = read_identifier(reader, object, "name")};
    const json_t *values = read_array(reader, object, "values");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *at = json_array_get(values, i);
        list_add(reader->arena, &enumeration.values,
                 (Enumerator){read_identifier(reader, at, "name"), read_integer(reader, at, "value")});
    }
    list_add(reader->arena, &reader->catalog->enumerations, enumeration);
}

static void read_instruction(Reader *reader, const json_t *object, json_t *positions) {
    Instruction *instruction = arena_new(reader->arena, Instruction, 1);
    instruction->id = read_string(reader, object, "id");
    if (!reader->fault) reader->entry = instruction->id;
    instruction->opcode = read_string(reader, object, "opcode");
    instruction->template = read_string(reader, object, "asm");
    instruction->outputs = read_string(reader, object, "outputs");
    instruction->inputs = read_string(reader, object, "inputs");
    instruction->is_volatile = read_flag(reader, object, "volatile");
    instruction->clobbers_memory = read_flag(reader, object, "clobbers_memory");
    instruction->intrinsic = optional_string(reader, object, "intrinsic");
    instruction->declaration = optional_string(reader, object, "declaration");

    expect(reader, !instruction->intrinsic == !instruction->declaration, "declaration",
           "there with an intrinsic");
    for (const char *at = instruction->outputs; *at; at++)
        expect(reader, machine_of_constraint(*at) != MACHINE_COUNT, "outputs", "constraint letters");
    size_t output_count = strlen(instruction->outputs), later_ties = 0;
    instruction->later_ties = read_indexes(reader, object, "ties", output_count);
    instruction->early_clobbers = read_indexes(reader, object, "early_clobbers", output_count);
    instruction->ptx_version = read_ptx_version(reader, object);
    if (json_object_get(object, "min_arch")) instruction->min_arch = read_arch(reader, object, "min_arch");
    for (const char *at = instruction->inputs; *at; at++) {
        bool is_tied = *at == '+' ? later_ties++ < instruction->later_ties.count
                                  : *at >= '0' && *at <= '9' && (size_t)(*at - '0') < output_count;
        expect(reader, is_tied || *at == 'n' || machine_of_constraint(*at) != MACHINE_COUNT, "inputs",
               "constraint letters");
    }
    expect(reader, !json_object_get(positions, instruction->id), "id", "unique");
    json_object_set_new(positions, instruction->id,
                        json_integer((json_int_t)reader->catalog->instructions.count));
    list_add(reader->arena, &reader->catalog->instructions, instruction);
}

static void read_parameter(Reader *reader, const json_t *object, Wrapper *wrapper) {
    Parameter parameter = {.name = read_identifier(reader, object, "name")};
    parameter.type = read_type(reader, object, "type");
    parameter.enumeration = optional_string(reader, object, "enum");
    parameter.source_type = read_source_name(reader, object, "source_type");
    parameter.has_default = json_object_get(object, "default") != NULL;
    if (parameter.has_default) parameter.default_value = read_integer(reader, object, "default");
    expect(reader, !type_is_void(parameter.type), "type", "other than void");
    expect(reader, !parameter.enumeration || catalog_enumeration(reader->catalog, parameter.enumeration),
           "enum", "one of \"enums\"");
    FOR_EACH(other, wrapper->parameters)
    expect(reader, !equal(other->name, parameter.name), "name", "unique");
    list_add(reader->arena, &wrapper->parameters, parameter);
}

static void read_selector(Reader *reader, const json_t *object, Wrapper *wrapper) {
    const char *name = read_string(reader, object, "parameter");
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        if (equal(wrapper->parameters.items[i].name, name)) wrapper->selector = (int)i;
    expect(reader, wrapper->selector >= 0, "parameter", "one of the wrapper's");
    wrapper->has_no_default = read_flag(reader, object, "no_default");
    const json_t *cases = read_array(reader, object, "cases");
    expect(reader, json_array_size(cases), "cases", "one or more integers");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        expect(reader, json_is_integer(json_array_get(cases, i)), "cases", "one or more integers");
        list_add(reader->arena, &wrapper->cases, json_integer_value(json_array_get(cases, i)));
    }
}

static void read_step(Reader *reader, const json_t *object, const json_t *positions, Wrapper *wrapper) {
    Step step = {.inputs = read_values(reader, wrapper, object, "inputs")};
    const json_t *ids = read_array(reader, object, "instructions");
    expect(reader, json_array_size(ids) == wrapper_case_count(wrapper), "instructions", "one for each case");
    for (size_t i = 0; !reader->fault && i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        const json_t *position = id ? json_object_get(positions, id) : NULL;
        if (!expect(reader, position, "instructions", "ids from the catalog's \"instructions\"")) return;
        Instruction *instruction = reader->catalog->instructions.items[json_integer_value(position)];
        list_add(reader->arena, &step.instructions, instruction);
        const Instruction *first = step_instruction(&step);
        expect(reader, instruction_has_same_operands(first, instruction), "instructions",
               "alike in their constraints");
        bool fits = strlen(instruction->inputs) == step.inputs.count;
        for (size_t k = 0; fits && k < step.inputs.count; k++) {
            const Value *input = &step.inputs.items[k];
            Machine wanted = instruction_input_machine(instruction, k);
            fits =
                wanted == MACHINE_COUNT ? input->source == SOURCE_CONSTANT : value_machine(input) == wanted;
        }
        expect(reader, fits, "inputs", "one value of the right type for each constraint");
    }
    if (!reader->fault) list_add(reader->arena, &wrapper->steps, step);
}

static void read_stores(Reader *reader, const json_t *object, Wrapper *wrapper) {
    size_t count = 0;
    FOR_EACH(parameter, wrapper->parameters) {
        const json_t *entry = json_array_get(json_object_get(object, "parameters"),
                                             (size_t)(parameter - wrapper->parameters.items));
        if (json_object_get(entry, "stores") &&
            expect(reader, parameter->type.is_pointer, "stores", "a pointer's"))
            parameter->stores = read_fields(reader, wrapper, entry, "stores", type_pointee(parameter->type));
        count += parameter->stores.count > 0;
    }
    wrapper->store_order = read_indexes(reader, object, "store_order", wrapper->parameters.count);
    FOR_EACH(index, wrapper->store_order) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): read_indexes keeps only those of parameters
        expect(reader, wrapper->store_order.count == count && wrapper->parameters.items[*index].stores.count,
               "store_order", "the parameters that have stores");
    }
}

static Wrapper read_wrapper(Reader *reader, const json_t *object, const json_t *positions);

static void read_archs(Reader *reader, const json_t *object, const json_t *positions, Wrapper *wrapper) {
    wrapper->min_arch = read_arch(reader, object, "min_arch");
    wrapper->only_on = read_strings(reader, object, "only_on");
    FOR_EACH(arch, wrapper->only_on) expect(reader, arch_number(*arch), "only_on", "names such as sm_90a");
    if (reader->fault || !json_object_get(object, "older")) return;
    Wrapper *older = arena_new(reader->arena, Wrapper, 1);
    *older = read_wrapper(reader, json_object_get(object, "older"), positions);
    wrapper->older = older;
    wrapper->older_below = read_arch(reader, object, "older_below");
    bool fits = !reader->fault && wrapper_has_same_signature(wrapper, older);
    for (size_t i = 0; fits && i < older->parameters.count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the two have as many parameters
        fits = equal(wrapper->parameters.items[i].name, older->parameters.items[i].name);
    expect(reader, fits, "older", "a wrapper with the same signature");
}

static Wrapper read_wrapper(Reader *reader, const json_t *object, const json_t *positions) {
    Wrapper wrapper = {.name = read_identifier(reader, object, "name"), .selector = -1};
    if (!reader->fault) reader->entry = wrapper.name;
    wrapper.function = read_identifier(reader, object, "function");
    wrapper.family = read_identifier(reader, object, "family");
    const char *origin = read_string(reader, object, "origin");
    while (wrapper.origin < ORIGIN_COUNT && !equal(origin_names[wrapper.origin], origin)) wrapper.origin++;
    expect(reader, wrapper.origin < ORIGIN_COUNT, "origin", "toolkit, ptx or user");
    if (json_object_get(object, "element")) wrapper.element = read_type(reader, object, "element");
    wrapper.source_name = read_source_name(reader, object, "source_name");
    wrapper.is_sparse = read_flag(reader, object, "sparse");
    wrapper.has_pointer_form = read_flag(reader, object, "pointer_form");
    wrapper.tag = optional_string(reader, object, "tag");
    wrapper.shim = optional_string(reader, object, "shim");
    expect(reader, !wrapper.source_name || starts_with(wrapper.source_name, "::"), "source_name",
           "a name that starts with ::");
    wrapper.result = read_type(reader, object, "result");

    const json_t *parameters = read_array(reader, object, "parameters");
    for (size_t i = 0; !reader->fault && i < json_array_size(parameters); i++)
        read_parameter(reader, json_array_get(parameters, i), &wrapper);
    if (json_object_get(object, "selector"))
        read_selector(reader, json_object_get(object, "selector"), &wrapper);
    const json_t *steps = read_array(reader, object, "steps");
    expect(reader, json_array_size(steps), "steps", "one or more steps");
    for (size_t i = 0; !reader->fault && i < json_array_size(steps); i++)
        read_step(reader, json_array_get(steps, i), positions, &wrapper);

    wrapper.results = read_fields(reader, &wrapper, object, "results", wrapper.result);
    read_stores(reader, object, &wrapper);
    read_archs(reader, object, positions, &wrapper);
    return wrapper;
}

static void read_catalog(Reader *reader, const json_t *root) {
    const json_t *provenance = json_object_get(root, "provenance");
    reader->catalog->provenance.toolkit = optional_string(reader, provenance, "toolkit");
    reader->catalog->provenance.clang = optional_string(reader, provenance, "clang");
    reader->catalog->provenance.probe_files = read_strings(reader, provenance, "probe_files");
    const json_t *unlowered = read_array(reader, root, "unlowered"),
                 *enums = read_array(reader, root, "enums");
    const json_t *instructions = read_array(reader, root, "instructions");
    const json_t *wrappers = read_array(reader, root, "wrappers");
    expect(reader, json_array_size(wrappers) <= LIMIT_WRAPPERS, "wrappers",
           format(reader->arena, "no more than %d", LIMIT_WRAPPERS));

    for (size_t i = 0; !reader->fault && i < json_array_size(unlowered); i++) {
        const json_t *at = json_array_get(unlowered, i);
        reader->entry = "an unlowered call";
        list_add(reader->arena, &reader->catalog->unlowered,
                 (Unlowered){read_string(reader, at, "call"), read_string(reader, at, "reason")});
    }
    for (size_t i = 0; !reader->fault && i < json_array_size(enums); i++) {
        reader->entry = "an enum";
        read_enumeration(reader, json_array_get(enums, i));
    }
    json_t *positions = json_object(), *names = json_object();
    for (size_t i = 0; !reader->fault && i < json_array_size(instructions); i++) {
        reader->entry = "an instruction";
        read_instruction(reader, json_array_get(instructions, i), positions);
    }
    for (size_t i = 0; !reader->fault && i < json_array_size(wrappers); i++) {
        reader->entry = "a wrapper";
        Wrapper wrapper = read_wrapper(reader, json_array_get(wrappers, i), positions);
        expect(reader, starts_with(wrapper.name, "tp_") && !json_object_get(names, wrapper.name), "name",
               "unique and start with tp_");
        json_object_set(names, wrapper.name, json_true());
        list_add(reader->arena, &reader->catalog->wrappers, wrapper);
    }
    json_decref(positions);
    json_decref(names);
}

static bool is_deeper_than(json_t *value, int depth) {
    if (!json_is_array(value) && !json_is_object(value)) return false;
    if (depth == 0) return true;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (is_deeper_than(json_array_get(value, i), depth - 1)) return true;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (is_deeper_than(json_object_iter_value(at), depth - 1)) return true;
    return false;
}

static json_t *load(const char *bytes, size_t size, json_error_t *problem) {
    size_t skipped = size >= 3 ? (size_t)(skip_bom(bytes) - bytes) : 0;
    return json_loadb(size ? bytes + skipped : "", size - skipped, 0, problem);
}

long long catalog_format(const char *bytes, size_t size) {
    json_t *root = load(bytes, size, NULL);
    long long version = json_integer_value(json_object_get(root, "format"));
    json_decref(root);
    return version;
}

bool catalog_parse(Arena *arena, const char *name, const char *bytes, size_t size, Catalog *catalog,
                   Error *error) {
    *catalog = (Catalog){0};
    Reader reader = {.arena = arena, .catalog = catalog, .entry = "the top object"};
    json_error_t problem;
    json_t *root = load(bytes, size, &problem);
    long long version = json_integer_value(json_object_get(root, "format"));
    if (root ? is_deeper_than(root, LIMIT_JSON_DEPTH)
             : json_error_code(&problem) == json_error_stack_overflow)
        reader.fault = format(arena, "its JSON nests more than %d deep, the limit", LIMIT_JSON_DEPTH);
    else if (size >= 2 && (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")))
        reader.fault = "it is saved as UTF-16, and must be UTF-8";
    else if (!root)
        reader.fault = format(arena, "line %d is not JSON (%s)", problem.line, problem.text);
    else if (expect(&reader, version >= 1, "format", "a version number") && version <= CATALOG_FORMAT)
        read_catalog(&reader, root);
    json_decref(root);

    if (version > CATALOG_FORMAT)
        return fail(error, "%s has format %lld, and this texprobe reads up to format %d. Upgrade texprobe.",
                    name, version, CATALOG_FORMAT);
    if (reader.fault)
        return fail(error, "%s is not a catalog: %s. `texprobe generate` writes a new one.", name,
                    reader.fault);
    catalog_finish(arena, catalog);
    return true;
}

bool catalog_read(Arena *arena, const char *path, Catalog *catalog, Error *error) {
    Text text;
    if (path && is_directory(path)) path = format(arena, "%s/" CATALOG_FILE, path);
    return (path || data_path(arena, CATALOG_FILE, &path, error)) &&
           file_read(arena, path, LIMIT_CATALOG_BYTES, &text, error) &&
           catalog_parse(arena, path, text.bytes, text.size, catalog, error);
}

static void add_stated_roles(Text *text, const json_t *object) {
    static const char *const words[] = {"role", "unit"};
    static const char *const lists[] = {"instructions", "operands", "wrappers", "parameters"};
    for (size_t i = 0; i < COUNT(words); i++) {
        const char *word = json_string_value(json_object_get(object, words[i]));
        text_add(text, "%s,", word ? word : "");
    }
    for (size_t i = 0; i < COUNT(lists); i++) {
        const json_t *list = json_object_get(object, lists[i]);
        for (size_t at = 0; at < json_array_size(list); at++)
            add_stated_roles(text, json_array_get(list, at));
    }
    if (json_object_get(object, "older")) add_stated_roles(text, json_object_get(object, "older"));
}

const char *catalog_stated_roles(Arena *arena, const Text *catalog) {
    Text text = {.arena = arena};
    json_error_t unused;
    json_t *root = load(catalog->bytes, catalog->size, &unused);
    add_stated_roles(&text, root);
    json_decref(root);
    return text_string(&text);
}
