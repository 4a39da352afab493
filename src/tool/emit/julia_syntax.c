#include "emit/julia_syntax.h"

#include "catalog/value.h"
#include "emit/binding.h"

#include <inttypes.h>
#include <string.h>

const char julia_reserved[] =
    " abstract baremodule begin break catch ccall cglobal const continue do else elseif end export false "
    "finally"
    " for function global if import in isa let local macro module mutable outer primitive public quote return"
    " struct true try using var where while"
    " Assembly Base Bool Core Float32 Float64 Int16 Int32 Int64 Int8 Integer Main NTuple Real TexProbe Type "
    "UInt16"
    " UInt32 UInt64 UInt8 eval include nothing reinterpret unsafe_trunc ";

static const char *const unsigned_types[MACHINE_COUNT] = {"Bool",   "UInt8",   "UInt16", "UInt32",
                                                          "UInt64", "Float32", "Float64"};
static const char *const signed_types[MACHINE_COUNT] = {"Int8",  "Int8",    "Int16",  "Int32",
                                                        "Int64", "Float32", "Float64"};

const char *julia_name(Arena *arena, const char *name) {
    return binding_name(arena, name, julia_reserved);
}

const char *julia_string(Arena *arena, const char *string) {
    return replace_all(arena, binding_string(arena, string), "$", "\\$");
}

const char *julia_register_type(Machine machine) {
    return unsigned_types[machine];
}

static const char *field_type(Type type) {
    if (type.is_pointer) return "UInt64";
    if (type.scalar->kind == SCALAR_BOOL) return "Bool";
    return (type.scalar->kind == SCALAR_SIGNED ? signed_types : unsigned_types)[type.scalar->machine];
}

static const char *with_lanes(Arena *arena, Type type, const char *field) {
    return type.lanes && !type.is_pointer ? format(arena, "NTuple{%u,%s}", type.lanes, field) : field;
}

const char *julia_type(Arena *arena, Type type) {
    return with_lanes(arena, type, field_type(type));
}

const char *julia_accepted_type(Arena *arena, Type type) {
    if (type.is_pointer) return "Assembly.Address";
    if (type.scalar->kind == SCALAR_BOOL) return "Bool";
    return with_lanes(arena, type, type.scalar->kind == SCALAR_FLOAT ? "Real" : "Integer");
}

typedef struct {
    const char *text, *type; /* the type is NULL for an argument, which may have any */
} Expression;

/* Integers wrap, as in C, so that no kernel has a path that throws. */
static Expression cast(Arena *arena, Expression expression, const char *type) {
    if (equal(expression.type, type)) return expression;
    return (Expression){starts_with(type, "Float") ? format(arena, "%s(%s)", type, expression.text)
                                                   : format(arena, "%s %% %s", expression.text, type),
                        type};
}

static Expression call(Arena *arena, const char *function, const char *type, const char *argument) {
    return (Expression){format(arena, "%s(%s, %s)", function, type, argument), type};
}

static Expression source(Arena *arena, const Wrapper *wrapper, const Value *value) {
    const char *type = unsigned_types[value->machine];
    if (value->source == SOURCE_OUTPUT) return (Expression){format(arena, "r%u", value->index), type};
    if (value->source == SOURCE_CONSTANT) {
        if (value->machine == MACHINE_I1) return (Expression){value->bits ? "true" : "false", type};
        /* The number of digits gives the literal its type. */
        const char *bits = format(arena, "0x%0*" PRIx64, (int)machines[value->machine].bits / 4, value->bits);
        return machines[value->machine].is_float ? call(arena, "reinterpret", type, bits)
                                                 : (Expression){bits, type};
    }
    const Parameter *parameter = &wrapper->parameters.items[value->index];
    const char *name = julia_name(arena, parameter->name);
    if (parameter->type.is_pointer) return (Expression){format(arena, "Assembly.address(%s)", name), type};
    return (Expression){parameter->type.lanes ? format(arena, "%s[%u]", name, value->field + 1) : name, NULL};
}

/* `target` is a type of the right width for the result. */
static Expression convert(Arena *arena, Expression expression, Machine from, Conversion conversion,
                          const char *target) {
    ConversionKind kind = conversion.kind;
    bool is_signed = kind == CONVERT_SEXT || kind == CONVERT_SITOFP;
    if (kind != CONVERT_TRUNC)
        expression =
            cast(arena, expression, (is_signed && from != MACHINE_I1 ? signed_types : unsigned_types)[from]);
    if (is_signed && from == MACHINE_I1)
        expression = (Expression){format(arena, "-(%s)", expression.text), "Int64"};
    if (kind == CONVERT_NONZERO) return (Expression){format(arena, "(%s != 0)", expression.text), "Bool"};
    if (kind == CONVERT_BITCAST) return call(arena, "reinterpret", target, expression.text);
    if (kind == CONVERT_FPTOSI || kind == CONVERT_FPTOUI) {
        Machine to = conversion.to == MACHINE_I1 ? MACHINE_I8 : conversion.to;
        expression = call(arena, "unsafe_trunc", (kind == CONVERT_FPTOSI ? signed_types : unsigned_types)[to],
                          expression.text);
    }
    return cast(arena, expression, target);
}

/* `wanted` is the type of the result, or NULL for any. */
static const char *field(Arena *arena, const Wrapper *wrapper, const Value *value, const char *wanted) {
    Expression expression = source(arena, wrapper, value);
    Machine machine = value->machine;
    for (unsigned i = 0; i < value->conversion_count; i++) {
        Conversion conversion = value->conversions[i];
        bool is_last = wanted && i + 1 == value->conversion_count;
        expression =
            convert(arena, expression, machine, conversion, is_last ? wanted : unsigned_types[conversion.to]);
        machine = conversion.to;
    }
    return wanted ? cast(arena, expression, wanted).text : expression.text;
}

const char *julia_input(Arena *arena, const Wrapper *wrapper, const Value *value) {
    return field(arena, wrapper, value, NULL);
}

const char *julia_value(Arena *arena, const Wrapper *wrapper, Type type, Values fields) {
    Strings parts = {0};
    FOR_EACH(value, fields) list_add(arena, &parts, field(arena, wrapper, value, field_type(type)));
    if (!type.lanes || type.is_pointer) return join(arena, parts, "");
    return format(arena, "(%s%s)", join(arena, parts, ", "), type.lanes == 1 ? "," : "");
}
