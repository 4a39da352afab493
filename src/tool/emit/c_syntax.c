#include "emit/c_syntax.h"

#include "catalog/arch.h"
#include "catalog/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { FIRST_SPECIFIC_ARCH = 90 };

const char *c_declaration(Arena *arena, const char *type, const char *name) {
    return format(arena, "%s%s%s", type, ends_with(type, "*") ? "" : " ", name);
}

const char *c_signature(Arena *arena, const Wrapper *wrapper) {
    Strings parameters = {0};
    FOR_EACH(parameter, wrapper->parameters) {
        list_add(arena, &parameters,
                 c_declaration(arena, type_c_name(arena, parameter->type), parameter->name));
    }
    return format(arena, "%s(%s)", c_declaration(arena, type_c_name(arena, wrapper->result), wrapper->name),
                  parameters.count ? join(arena, parameters, ", ") : "void");
}

const char *c_arguments(Arena *arena, const Wrapper *wrapper) {
    Strings names = {0};
    FOR_EACH(parameter, wrapper->parameters) list_add(arena, &names, parameter->name);
    return join(arena, names, ", ");
}

const char *c_enumerator(Arena *arena, const char *name) {
    if (starts_with(name, "cuda")) name = replace_all(arena, name + strlen("cuda"), "Mode", "");
    Text text = {.arena = arena};
    text_add(&text, "TP_");
    for (const char *at = name; *at; at++) {
        bool starts_word = at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]);
        text_add(&text, "%s%c", starts_word ? "_" : "", toupper((unsigned char)*at));
    }
    return text.bytes;
}

const char *c_argument(Arena *arena, const Catalog *catalog, const Parameter *parameter, int64_t value) {
    const char *name = parameter_enumerator(catalog, parameter, value);
    if (name) return c_enumerator(arena, name);
    if (value < 0 && parameter->type.scalar->kind == SCALAR_UNSIGNED)
        return format(arena, "(%s)%" PRId64, parameter->type.scalar->c_name, value);
    return c_integer(arena, value);
}

const char *c_integer(Arena *arena, int64_t value) {
    return value == INT64_MIN ? "(-0x7fffffffffffffffll - 1)" : format(arena, "%" PRId64, value);
}

/* nvcc and clang both define this for sm_90a, and nothing else tells it from sm_90. */
static const char *is_specific(Arena *arena, int arch) {
    return format(arena, "defined(__CUDA_ARCH_FEAT_SM%d_ALL)", arch);
}

const char *c_arch_condition(Arena *arena, const Wrapper *wrapper) {
    Strings terms = {0};
    if (!wrapper->only_on.count && !wrapper->min_arch) return NULL;
    list_add(arena, &terms, "!defined(__CUDA_ARCH__)");
    if (!wrapper->only_on.count)
        list_add(arena, &terms, format(arena, "__CUDA_ARCH__ >= %d0", wrapper->min_arch));
    FOR_EACH(arch, wrapper->only_on) {
        int number = arch_number(*arch);
        const char *term = format(arena, "__CUDA_ARCH__ == %d0", number);
        if (number >= FIRST_SPECIFIC_ARCH && !strings_contain(wrapper->only_on, format(arena, "%sa", *arch)))
            term = format(arena, "(%s && !%s)", term, is_specific(arena, number));
        list_add(arena, &terms, arch_is_specific(*arch) ? is_specific(arena, number) : term);
    }
    return join(arena, terms, " || ");
}

typedef struct {
    const char *text, *type;
} Expression;

static Expression cast(Arena *arena, Expression expression, const char *type) {
    if (equal(expression.type, type)) return expression;
    return (Expression){format(arena, "(%s)%s", type, expression.text), type};
}

static Expression reinterpret(Arena *arena, Expression expression, Machine from, Machine to) {
    const char *name = machines[to].is_float ? machines[to].c_name : machines[from].c_name;
    return (Expression){format(arena, machines[to].is_float ? "tp_bits_to_%s(%s)" : "tp_%s_to_bits(%s)", name,
                               cast(arena, expression, machines[from].c_name).text),
                        machines[to].c_name};
}

static Expression source_expression(Arena *arena, const Wrapper *wrapper, const Value *value) {
    const MachineInfo *machine = &machines[value->machine];
    if (value->source == SOURCE_OUTPUT)
        return (Expression){format(arena, "r%u", value->index), machine->c_name};
    if (value->source == SOURCE_PARAMETER)
        return (Expression){value_source_text(arena, wrapper, value),
                            type_field_c_name(arena, wrapper->parameters.items[value->index].type)};
    bool is_wide = machine->bits == 64;
    Expression bits = {format(arena, "0x%" PRIx64 "%s", value->bits, is_wide ? "ull" : "u"),
                       machines[is_wide ? MACHINE_I64 : MACHINE_I32].c_name};
    if (machine->is_float)
        return reinterpret(arena, bits, is_wide ? MACHINE_I64 : MACHINE_I32, value->machine);
    return cast(arena, bits, machine->c_name);
}

/* `integer` is the type for an integer result whose sign makes no difference to its bits. */
static Expression convert(Arena *arena, Expression expression, Machine from, Conversion conversion,
                          const char *integer) {
    const MachineInfo *to = &machines[conversion.to];
    if (ends_with(expression.type, "*")) expression = cast(arena, expression, machines[from].c_name);
    if (conversion.kind == CONVERT_NONZERO || (conversion.kind == CONVERT_TRUNC && to->bits == 1))
        return (Expression){format(arena,
                                   conversion.kind == CONVERT_NONZERO ? "(%s != 0)" : "((%s & 1) != 0)",
                                   expression.text),
                            to->c_name};
    switch (conversion.kind) {
    case CONVERT_TRUNC: return cast(arena, expression, integer);
    case CONVERT_BITCAST: return reinterpret(arena, expression, from, conversion.to);
    case CONVERT_FPTOSI: return cast(arena, expression, to->signed_name);
    case CONVERT_ZEXT:
    case CONVERT_UITOFP: expression = cast(arena, expression, machines[from].c_name); break;
    case CONVERT_SEXT:
    case CONVERT_SITOFP:
        expression = from == MACHINE_I1 ? (Expression){format(arena, "(-(int)%s)", expression.text), "int"}
                                        : cast(arena, expression, machines[from].signed_name);
        break;
    default: return cast(arena, expression, to->c_name);
    }
    return cast(arena, expression, to->is_float ? to->c_name : integer);
}

const char *c_converted(Arena *arena, const char *source, const char *type, const Value *value,
                        const char *wanted) {
    const Scalar *from = scalar_of_class(type), *to = scalar_of_class(wanted);
    if (from)
        return c_converted(arena, format(arena, "tp_%s_to_bits(%s)", from->name, source),
                           machines[from->machine].c_name, value, wanted);
    if (to)
        return format(arena, "tp_bits_to_%s(%s)", to->name,
                      c_converted(arena, source, type, value, machines[to->machine].c_name));
    Expression expression = {source, type};
    Machine machine = value->machine;
    for (unsigned i = 0; i < value->conversion_count; i++) {
        Conversion conversion = value->conversions[i];
        bool is_last = wanted && i + 1 == value->conversion_count && !ends_with(wanted, "*");
        expression = convert(arena, expression, machine, conversion,
                             is_last ? wanted : machines[conversion.to].c_name);
        machine = conversion.to;
    }
    return wanted ? cast(arena, expression, wanted).text : expression.text;
}

const char *c_value(Arena *arena, const Wrapper *wrapper, const Value *value, const char *wanted) {
    Expression source = source_expression(arena, wrapper, value);
    return c_converted(arena, source.text, source.type, value, wanted);
}

const char *c_comment(Arena *arena, const char *text) {
    char *safe = replace_all(arena, replace_all(arena, text, "*/", "* /"), "/*", "/ *");
    for (char *at = safe; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '\\' || (*at == '?' && at[1] == '?')) *at = ' ';
    return safe;
}
