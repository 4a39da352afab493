#include "jobs/verify/cases.h"

#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/sibling.h"
#include "ptx/template.h"
#include "survey/nvcc_source.h"

#include <inttypes.h>
#include <string.h>

/* How many of the kernel's parameters one of the wrapper's becomes. */
static unsigned kernel_parameter_count(const Wrapper *wrapper, unsigned index) {
    return (int)index == wrapper->selector ? 0 : type_field_count(wrapper->parameters.items[index].type);
}

/* Where the first of them stands. */
static unsigned kernel_position(const Wrapper *wrapper, unsigned index) {
    unsigned position = !type_is_void(wrapper->result);
    while (index--) position += kernel_parameter_count(wrapper, index);
    return position;
}

static void add_kernel_parameters(Arena *arena, Case *item) {
    const Wrapper *wrapper = item->wrapper;
    if (!type_is_void(wrapper->result))
        list_add(arena, &item->parameters, (KernelParameter){"result", wrapper->result, true});
    for (unsigned i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *at = &wrapper->parameters.items[i];
        Type type = at->type.is_pointer ? type_pointee(at->type) : (Type){.scalar = at->type.scalar};
        for (unsigned field = 0; field < kernel_parameter_count(wrapper, i); field++)
            list_add(arena, &item->parameters,
                     (KernelParameter){type_field_of(arena, at->type, at->name, field), type,
                                       at->type.is_pointer});
    }
}

static void add_case(Arena *arena, Cases *cases, Case item, Context context, size_t index, bool has_builtin) {
    item.kernel = format(arena, KERNEL_PREFIX "%zu", cases->count);
    item.context = context;
    item.index = index;
    item.builds[SIDE_BUILTIN].is_wanted = has_builtin;
    item.builds[SIDE_WRAPPER].is_wanted = true;
    list_add(arena, cases, item);
}

static const char *probe_file_of(Arena *arena, const Request *request, const Wrapper *wrapper) {
    FOR_EACH(path, request->probe_files) {
        if (wrapper->source_name && equal(family_of_file(arena, *path), wrapper->family)) return *path;
    }
    return NULL;
}

/* A wrapper that calls its sibling has no asm of its own for a condition to lose. */
static void add_wrapper(Arena *arena, const Request *request, Case item, bool has_asm, Cases *cases) {
    const Wrapper *wrapper = item.wrapper;
    bool is_users = wrapper->origin == ORIGIN_USER;
    add_kernel_parameters(arena, &item);
    for (size_t i = 0; i < wrapper_case_count(wrapper) && !(is_users && request->skips_machine_code); i++)
        add_case(arena, cases, item, CONTEXT_ALONE, i, wrapper->origin == ORIGIN_TOOLKIT || item.probe_file);
    for (size_t i = 0; i < wrapper_case_count(wrapper) && !is_users && has_asm; i++)
        add_case(arena, cases, item, CONTEXT_GUARD, i, false);
    for (Context context = CONTEXT_FEEDBACK; context < CONTEXT_COUNT && is_users; context++)
        add_case(arena, cases, item, context, ANY_CASE, item.probe_file != NULL);
}

Cases cases_list(Arena *arena, const Request *request, const char *arch) {
    const Catalog *catalog = request->catalog;
    Cases cases = {0};
    for (size_t next = 0, count; next < catalog->wrappers.count; next += count) {
        const Wrapper *group = &catalog->wrappers.items[next];
        count = catalog_group_size(catalog, group);
        const SiblingCall *calls = sibling_calls(arena, group, count);
        for (size_t i = 0; i < count; i++) {
            Case item = {.wrapper = wrapper_for_arch(&group[i], arch_number(arch)),
                         .is_available = wrapper_is_available(&group[i], arch),
                         .probe_file = probe_file_of(arena, request, &group[i])};
            add_wrapper(arena, request, item, !calls[i].sibling, &cases);
        }
    }
    return cases;
}

/* Each side uses its own name for an enum's value, so that the wrappers' constants are checked too. */
static const char *selector_text(Arena *arena, const Catalog *catalog, const Case *item, Side side) {
    const Parameter *selector = &item->wrapper->parameters.items[item->wrapper->selector];
    int64_t value = item->wrapper->cases.items[item->index];
    if (side == SIDE_BUILTIN && item->probe_file)
        return format(arena, "(%s)%s", selector->type.scalar->c_name, c_integer(arena, value));
    if (side == SIDE_WRAPPER || !selector->enumeration) return c_argument(arena, catalog, selector, value);
    const char *name = parameter_enumerator(catalog, selector, value);
    return name ? name : format(arena, "(%s)%" PRId64, selector->enumeration, value);
}

/* The kernel's parameters are numbered: a parameter's own name might hide the function or the result. */
static const char *argument_source(Arena *arena, const Wrapper *wrapper, unsigned index) {
    Strings fields = {0};
    for (unsigned field = 0; field < kernel_parameter_count(wrapper, index); field++)
        list_add(arena, &fields, format(arena, "a%u", kernel_position(wrapper, index) + field));
    Type type = wrapper->parameters.items[index].type;
    if (!type.lanes || type.is_pointer) return join(arena, fields, "");
    return format(arena, "%s{%s}", type_c_name(arena, type), join(arena, fields, ", "));
}

const char *case_call_with(Arena *arena, const Catalog *catalog, const Case *item, Side side,
                           Strings arguments) {
    const Wrapper *wrapper = item->wrapper;
    Strings all = {0};
    for (size_t i = 0; i < arguments.count; i++)
        list_add(arena, &all,
                 (int)i == wrapper->selector && item->index != ANY_CASE
                     ? selector_text(arena, catalog, item, side)
                     : arguments.items[i]);
    if (side == SIDE_BUILTIN && item->probe_file) return source_call(arena, wrapper, all);
    return format(arena, "%s(%s)", side == SIDE_WRAPPER ? wrapper->name : wrapper_call(arena, wrapper),
                  join(arena, all, ", "));
}

const char *case_call(Arena *arena, const Catalog *catalog, const Case *item, Side side) {
    Strings names = {0};
    FOR_EACH(parameter, item->wrapper->parameters) list_add(arena, &names, parameter->name);
    Case shown = *item;
    if (item->wrapper->origin == ORIGIN_USER) shown.index = ANY_CASE;
    if (side == SIDE_BUILTIN && item->probe_file)
        return format(arena, "%s(%s)", item->wrapper->source_name + strlen("::"), join(arena, names, ", "));
    return case_call_with(arena, catalog, &shown, side, names);
}

const char *case_source(Arena *arena, const Catalog *catalog, const Case *item, Side side) {
    const Wrapper *wrapper = item->wrapper;
    bool returns = !type_is_void(wrapper->result);
    Strings parameters = {0}, arguments = {0};
    if (returns)
        list_add(arena, &parameters, format(arena, "%s *result", type_c_name(arena, wrapper->result)));
    for (unsigned i = 0; i < wrapper->parameters.count; i++) {
        const char *type = type_field_c_name(arena, wrapper->parameters.items[i].type);
        list_add(arena, &arguments, argument_source(arena, wrapper, i));
        for (unsigned field = 0; field < kernel_parameter_count(wrapper, i); field++)
            list_add(arena, &parameters, format(arena, "%s a%zu", type, parameters.count));
    }
    return format(arena, "extern \"C\" __global__ void %s(%s) { %s%s; }", item->kernel,
                  join(arena, parameters, ", "), returns ? "*result = " : "",
                  case_call_with(arena, catalog, item, side, arguments));
}

static void add_mask(Text *ptx, const char *name, Machine machine) {
    text_add(ptx, "and.b64 %s, %s, 0x%" PRIx64 ";\n", name, name, value_constant(machine, UINT64_MAX).bits);
}

static void add_source(Text *ptx, const Case *item, const Value *value, const char *name) {
    const Wrapper *wrapper = item->wrapper;
    unsigned bits = machines[value->machine].bits;
    if (value->source == SOURCE_OUTPUT)
        text_add(ptx, "mov.b64 %s, %%output%u;\n", name, value->index);
    else if (value->source == SOURCE_CONSTANT)
        text_add(ptx, "mov.b64 %s, 0x%" PRIx64 ";\n", name, value->bits);
    else if ((int)value->index == wrapper->selector)
        text_add(ptx, "mov.b64 %s, %" PRId64 ";\n", name, wrapper->cases.items[item->index]);
    else
        text_add(ptx, "ld.param.u%u %s, [%s_param_%u];\n", bits, name, item->kernel,
                 kernel_position(wrapper, value->index) + value->field);
}

/* Computes the value into a register of its own, which it returns. */
static const char *add_value(Text *ptx, const Case *item, const Value *value) {
    const char *name = format(ptx->arena, "%%value%zu", ptx->size);
    add_source(ptx, item, value, name);
    Machine machine = value->machine;
    for (const Conversion *at = value->conversions; at < value->conversions + value->conversion_count; at++) {
        add_mask(ptx, name, machine);
        if (at->kind == CONVERT_SEXT)
            text_add(ptx, "bfe.s64 %s, %s, 0, %u;\n", name, name, machines[machine].bits);
        else if (at->kind == CONVERT_NONZERO)
            text_add(ptx, "setp.ne.b64 %s, %s, 0;\n", name, name);
        else if (at->kind > CONVERT_BITCAST)
            text_add(ptx, "cvt.f64.f64 %s, %s;\n", name, name);
        machine = at->to;
    }
    add_mask(ptx, name, machine);
    return name;
}

static void add_step(Text *ptx, const Case *item, const Step *step, unsigned *output_count) {
    Arena *arena = ptx->arena;
    const Instruction *instruction = step->instructions.items[item->index];
    Strings operands = {0};
    for (const char *letter = instruction->outputs; *letter; letter++) {
        list_add(arena, &operands, format(arena, "%%output%u", (*output_count)++));
        text_add(ptx, ".reg .b%u %s;\n", machines[machine_of_constraint(*letter)].bits,
                 operands.items[operands.count - 1]);
    }
    for (size_t i = 0; i < step->inputs.count; i++) {
        const Value *input = &step->inputs.items[i];
        char letter = instruction->inputs[i];
        const char *operand = letter == 'n' && !machines[input->machine].is_float
                                  ? format(arena, "%" PRId64, value_signed(input))
                                  : add_value(ptx, item, input);
        size_t tied = (size_t)instruction_tie(instruction, i);
        if (operands.items && tied < operands.count) {
            text_add(ptx, "mov.b64 %s, %s;\n", operands.items[tied], operand);
            operand = operands.items[tied];
        }
        list_add(arena, &operands, operand);
    }
    text_add(ptx, "%s\n", template_fill(arena, instruction->template, operands));
}

static void add_stores(Text *ptx, const Case *item, unsigned position, Values fields) {
    for (unsigned i = 0; i < fields.count; i++) {
        unsigned bits = machines[value_machine(&fields.items[i])].bits;
        const char *name = add_value(ptx, item, &fields.items[i]);
        text_add(ptx, "ld.param.u64 %%address, [%s_param_%u];\nst.u%u [%%address+%u], %s;\n", item->kernel,
                 position, bits, i * bits / 8, name);
    }
}

const char *case_catalog_ptx(Arena *arena, const Case *item) {
    const Wrapper *wrapper = item->wrapper;
    Text ptx = {.arena = arena};
    text_add(&ptx, ".entry %s() {\n", item->kernel);
    unsigned output_count = 0;
    FOR_EACH(step, wrapper->steps) add_step(&ptx, item, step, &output_count);
    for (unsigned i = 0; i < wrapper->parameters.count; i++)
        add_stores(&ptx, item, kernel_position(wrapper, i), wrapper->parameters.items[i].stores);
    add_stores(&ptx, item, 0, wrapper->results);
    text_add(&ptx, "}\n");
    return ptx.bytes;
}
