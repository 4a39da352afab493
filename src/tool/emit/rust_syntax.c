#include "emit/rust_syntax.h"

#include "catalog/value.h"
#include "emit/binding.h"
#include "emit/llvm_asm.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char rust_reserved[] =
    " Self abstract as async await become box break const continue crate do dyn else enum extern false final "
    "fn"
    " for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct"
    " super trait true try type typeof unsafe unsized use virtual where while yield"
    " Copy Err Handle None Ok Some T bool core cuda_arch f32 f64 families i16 i32 i64 i8 instructions u16 "
    "u32 u64 u8 ";

const char *rust_name(Arena *arena, const char *name) {
    return binding_name(arena, name, rust_reserved);
}

static const char *number_type(Machine machine, bool is_signed) {
    static const char *const types[][2] = {{"u8", "i8"}, {"u16", "i16"}, {"u32", "i32"}, {"u64", "i64"}};
    unsigned bits = machines[machine].bits;
    if (machines[machine].is_float) return machines[machine].name;
    return bits == 1 ? "bool" : types[(bits > 8) + (bits > 16) + (bits > 32)][is_signed];
}

const char *rust_register_type(Machine machine) {
    return number_type(machine, false);
}

static const char *scalar_type(const Scalar *scalar) {
    return scalar->kind == SCALAR_BOOL ? "bool" : number_type(scalar->machine, scalar->kind == SCALAR_SIGNED);
}

const char *rust_type(Arena *arena, Type type) {
    if (type.is_pointer)
        return format(arena, "*%s %s", type.points_to_const ? "const" : "mut",
                      type.scalar->kind == SCALAR_VOID ? "core::ffi::c_void"
                                                       : rust_type(arena, type_pointee(type)));
    if (type.scalar->kind == SCALAR_HANDLE) return "Handle";
    const char *scalar = scalar_type(type.scalar);
    return type.lanes ? format(arena, "[%s; %u]", scalar, type.lanes) : scalar;
}

static const char *field_type(Arena *arena, Type type) {
    return type.is_pointer ? rust_type(arena, type) : scalar_type(type.scalar);
}

const char *rust_number(Arena *arena, Type type, int64_t value) {
    Value constant = value_constant(type.scalar->machine, (uint64_t)value);
    if (type.scalar->kind == SCALAR_BOOL) return constant.bits ? "true" : "false";
    if (type.scalar->kind == SCALAR_SIGNED) return format(arena, "%" PRId64, value_signed(&constant));
    return format(arena, "%" PRIu64, constant.bits);
}

typedef struct {
    const char *text, *type;
    bool is_compound; /* it needs brackets before a method or an operator */
} Expression;

static const char *bracketed(Arena *arena, Expression expression) {
    return expression.is_compound ? format(arena, "(%s)", expression.text) : expression.text;
}

/* `as` is C's conversion between any two numbers. It cannot make a bool, nor make a float of one. */
static Expression cast(Arena *arena, Expression expression, const char *type) {
    if (equal(expression.type, type)) return expression;
    if (equal(type, "bool")) return (Expression){format(arena, "%s & 1 != 0", expression.text), type, true};
    if (!equal(expression.type, "bool"))
        return (Expression){format(arena, "%s as %s", expression.text, type), type, true};
    Expression byte = {format(arena, "u8::from(%s)", expression.text), "u8", false};
    return cast(arena, byte, type);
}

static Expression constant(Arena *arena, const Value *value) {
    const char *type = rust_register_type(value->machine);
    if (value->machine == MACHINE_I1) return (Expression){value->bits ? "true" : "false", type, false};
    if (machines[value->machine].is_float)
        return (Expression){format(arena, "%s::from_bits(0x%" PRIx64 ")", type, value->bits), type, false};
    return (Expression){format(arena, "0x%" PRIx64 "_%s", value->bits, type), type, false};
}

static Expression source(Arena *arena, const Wrapper *wrapper, const Value *value) {
    if (value->source == SOURCE_CONSTANT) return constant(arena, value);
    if (value->source == SOURCE_OUTPUT)
        return (Expression){format(arena, "r%u", value->index), rust_register_type(value->machine), false};
    const Parameter *parameter = &wrapper->parameters.items[value->index];
    const char *name = parameter->name;
    if (parameter->type.is_pointer) return (Expression){format(arena, "%s as u64", name), "u64", true};
    return (Expression){parameter->type.lanes ? format(arena, "%s[%u]", name, value->field) : name,
                        scalar_type(parameter->type.scalar), false};
}

static Expression bitcast(Arena *arena, Expression expression, Machine from, Machine to) {
    const char *type = rust_register_type(to);
    if (machines[from].is_float)
        return (Expression){format(arena, "%s.to_bits()", bracketed(arena, expression)), type, false};
    expression = cast(arena, expression, rust_register_type(from));
    if (!machines[to].is_float) return expression;
    return (Expression){format(arena, "%s::from_bits(%s)", type, expression.text), type, false};
}

/* `target` is a type of the right width for the result. */
static Expression convert(Arena *arena, Expression expression, Machine from, Conversion conversion,
                          const char *target) {
    ConversionKind kind = conversion.kind;
    bool is_signed = kind == CONVERT_SEXT || kind == CONVERT_SITOFP;
    if (kind == CONVERT_BITCAST) {
        expression = bitcast(arena, expression, from, conversion.to);
    } else if (kind == CONVERT_NONZERO) {
        if (!equal(expression.type, "bool"))
            expression = (Expression){format(arena, "%s != 0", expression.text), "bool", true};
    } else if (kind == CONVERT_FPTOSI || kind == CONVERT_FPTOUI) {
        Machine to = conversion.to == MACHINE_I1 ? MACHINE_I8 : conversion.to;
        expression = cast(arena, expression, number_type(to, kind == CONVERT_FPTOSI));
    } else if (is_signed && from == MACHINE_I1) {
        expression = (Expression){format(arena, "-i8::from(%s)", expression.text), "i8", true};
    } else if (kind != CONVERT_TRUNC && !equal(expression.type, "bool")) {
        expression = cast(arena, expression, number_type(from, is_signed));
    }
    return cast(arena, expression, target);
}

static const char *field(Arena *arena, const Wrapper *wrapper, const Value *value, const char *wanted) {
    Expression expression = source(arena, wrapper, value);
    Machine machine = value->machine;
    for (unsigned i = 0; i < value->conversion_count; i++) {
        Conversion conversion = value->conversions[i];
        bool is_last = i + 1 == value->conversion_count && *wanted != '*';
        expression = convert(arena, expression, machine, conversion,
                             is_last ? wanted : rust_register_type(conversion.to));
        machine = conversion.to;
    }
    return cast(arena, expression, wanted).text;
}

const char *rust_input(Arena *arena, const Wrapper *wrapper, const Value *value) {
    return field(arena, wrapper, value, rust_register_type(value_machine(value)));
}

const char *rust_value(Arena *arena, const Wrapper *wrapper, Type type, Values fields) {
    Strings parts = {0};
    FOR_EACH(value, fields) list_add(arena, &parts, field(arena, wrapper, value, field_type(arena, type)));
    const char *joined = join(arena, parts, ", ");
    return type.lanes && !type.is_pointer ? format(arena, "[%s]", joined) : joined;
}

const char *rust_tuple(Arena *arena, Strings parts) {
    return parts.count == 1 ? parts.items[0] : format(arena, "(%s)", join(arena, parts, ", "));
}

typedef struct {
    Machine machine;
    int tie;    /* for an input, the output that it starts off; for an output, that input; or -1 */
    int number; /* in asm!, where a tied pair is one operand */
    bool is_used;
} Operand;

typedef struct {
    LIST(Operand) all; /* as LLVM numbers them */
    size_t output_count;
    bool clobbers_memory;
} Operands;

static Operands read_constraints(Arena *arena, const char *constraints) {
    Operands operands = {0};
    Strings parts = split(arena, constraints, ",");
    int next = 0;
    FOR_EACH(part, parts) {
        Operand operand = {machine_of_constraint((*part)[strlen(*part) - 1]), -1, 0, false};
        long tie = strtol(*part, NULL, 10);
        if (**part == '~') {
            operands.clobbers_memory = true;
            continue;
        }
        if (**part >= '0' && **part <= '9' && (size_t)tie < operands.all.count) {
            operands.all.items[tie].tie = (int)operands.all.count;
            operand = (Operand){operands.all.items[tie].machine, (int)tie, (int)tie, true};
        } else {
            operand.number = next++;
        }
        operands.output_count += **part == '=';
        list_add(arena, &operands.all, operand);
    }
    return operands;
}

static void add_character(Text *text, char character) {
    if (character == '{' || character == '}')
        text_add(text, "%c%c", character, character);
    else if (character == '"' || character == '\\')
        text_add(text, "\\%c", character);
    else if ((unsigned char)character < ' ')
        text_add(text, "\\x%02x", (unsigned)character);
    else /* Only a comment can hold more than ASCII, and a Rust source must be UTF-8. */
        text_add(text, "%c", (unsigned char)character > '~' ? '?' : character);
}

/* A number that differs in each copy of the asm. Rust has none, so braces keep each copy's names apart. */
#define UNIQUE "{:uid}"

/* LLVM's "$3" is "{3}". asm! refuses an operand that the text does not name, so a comment names those. */
static const char *template_literal(Arena *arena, const char *llvm, Operands *operands) {
    Text text = {.arena = arena};
    for (const char *at = llvm; *at; at++) {
        bool is_escape = *at == '$';
        at += is_escape;
        if (!is_escape || *at == '$') {
            add_character(&text, *at);
            continue;
        }
        if (starts_with(at, UNIQUE)) {
            text_add(&text, "0");
            at += strlen(UNIQUE) - 1;
            continue;
        }
        char *end;
        size_t index = strtoul(at, &end, 10);
        if (end == at || index >= operands->all.count) abort(); /* llvm_asm wrote it */
        int number = operands->all.items[index].number;
        FOR_EACH(operand, operands->all) operand->is_used |= operand->number == number;
        text_add(&text, "{%d}", number);
        at = end - 1;
    }
    FOR_EACH(operand, operands->all) {
        if (!operand->is_used) text_add(&text, "\\n// {%d}", operand->number);
    }
    return format(arena, strstr(llvm, "$" UNIQUE) ? "\"{{ %s\\n}}\"" : "\"%s\"", text_string(&text));
}

/* rustc cannot mark an asm as working across threads. So only a texture instruction is ever pure: any other
 * stays where it was written. One of those that is volatile, or has an address, may touch memory without
 * saying so. */
static const char *options_of(LlvmAsm code, Operands operands) {
    bool touches_memory = operands.clobbers_memory || (!code.is_pure && code.is_convergent);
    if (touches_memory) return "nostack";
    return code.is_pure && !code.is_convergent && operands.output_count ? "pure, nomem, nostack"
                                                                        : "nomem, nostack";
}

/* `out` is an early clobber, which costs nothing in PTX, where registers are virtual. */
const char *rust_asm_function(Arena *arena, const Step *step, const Instruction *instruction) {
    LlvmAsm code = llvm_asm(arena, step, instruction);
    Operands operands = read_constraints(arena, code.constraints);
    Strings parameters = {0}, outputs = {0}, types = {0}, arguments = {0};
    list_add(arena, &arguments, template_literal(arena, code.text, &operands));
    for (size_t i = 0; i < operands.all.count; i++) {
        const Operand *operand = &operands.all.items[i];
        const char *type = rust_register_type(operand->machine);
        unsigned bits = machines[operand->machine].bits;
        if (i < operands.output_count) {
            list_add(arena, &outputs, format(arena, "r%zu", i));
            list_add(arena, &types, type);
            list_add(arena, &arguments,
                     operand->tie < 0 ? format(arena, "out(reg%u) r%zu", bits, i)
                                      : format(arena, "inout(reg%u) r%d => r%zu", bits, operand->tie, i));
            continue;
        }
        list_add(arena, &parameters, format(arena, "r%zu: %s", i, type));
        if (operand->tie < 0) list_add(arena, &arguments, format(arena, "in(reg%u) r%zu", bits, i));
    }
    const char *call = format(arena, "core::arch::asm!(%s, options(%s));", join(arena, arguments, ", "),
                              options_of(code, operands));
    if (!outputs.count)
        return format(arena, "(%s) {\n    on_gpu! { %s }\n}\n", join(arena, parameters, ", "), call);
    const char *all = rust_tuple(arena, outputs);
    return format(arena, "(%s) -> %s {\n    on_gpu! {\n        let %s;\n        %s\n        %s\n    }\n}\n",
                  join(arena, parameters, ", "), rust_tuple(arena, types), all, call, all);
}
