#include "emit/c_wrapper.h"

#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/usage.h"
#include "ptx/template.h"

#include <string.h>

/* "tld4.{r,g,b,a}.2d.v4.f32.f32" for names that differ in one part. */
static const char *abbreviate(Arena *arena, Strings names) {
    if (!names.count) return "no intrinsic";
    const char *first = names.items[0];
    size_t prefix = strlen(first), suffix = prefix;
    FOR_EACH(name, names) {
        while (strncmp(*name, first, prefix) != 0) prefix--;
        while (!ends_with(*name, first + strlen(first) - suffix)) suffix--;
    }
    if (prefix == strlen(first) && suffix == prefix) return first;
    while (prefix && first[prefix - 1] != '.') prefix--;
    while (suffix && first[strlen(first) - suffix] != '.') suffix--;
    Strings middles = {0};
    FOR_EACH(name, names) {
        if (strlen(*name) <= prefix + suffix) return join(arena, names, " or ");
        list_add(arena, &middles, copy_bytes(arena, *name + prefix, strlen(*name) - prefix - suffix));
    }
    return format(arena, "%.*s{%s}%s", (int)prefix, first, join(arena, middles, ","),
                  first + strlen(first) - suffix);
}

static void add_comment(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    Strings steps = {0};
    FOR_EACH(step, wrapper->steps) {
        Strings opcodes = {0}, intrinsics = {0};
        FOR_EACH(at, step->instructions) {
            if (*(*at)->opcode) list_add(arena, &opcodes, (*at)->opcode);
            if ((*at)->intrinsic) list_add(arena, &intrinsics, (*at)->intrinsic);
        }
        list_add(arena, &steps,
                 format(arena, "%s, %s", opcodes.count ? abbreviate(arena, opcodes) : "nothing",
                        abbreviate(arena, intrinsics)));
    }
    text_add(text, "/* %s: %s%s */\n", wrapper_call(arena, wrapper),
             c_comment(arena, join(arena, steps, "; ")),
             usage_text(arena, catalog, wrapper, USAGE_C, "\n * "));
}

/* The input that starts an output off, or NULL. nvcc has no "0" constraint, so the pair becomes one "+"
 * operand. */
static const Value *tied_input(const Step *step, unsigned output) {
    FOR_EACH(input, step->inputs) {
        if (instruction_tie(step_instruction(step), (size_t)(input - step->inputs.items)) == (int)output)
            return input;
    }
    return NULL;
}

static void add_asm(Text *text, const Wrapper *wrapper, const Step *step, const Instruction *instruction,
                    unsigned first_output, int indent) {
    Arena *arena = text->arena;
    Strings outputs = {0}, inputs = {0}, numbers = {0};
    for (unsigned i = 0; instruction->outputs[i]; i++) {
        list_add(arena, &numbers, format(arena, "%%%u", i));
        list_add(arena, &outputs,
                 format(arena, " \"%c%s%c\"(r%u)", tied_input(step, i) ? '+' : '=',
                        instruction_clobbers_early(instruction, i) ? "&" : "", instruction->outputs[i],
                        first_output + i));
    }
    FOR_EACH(input, step->inputs) {
        char letter = instruction->inputs[input - step->inputs.items];
        int tie = instruction_tie(instruction, (size_t)(input - step->inputs.items));
        bool is_tied = tie >= 0, is_number = letter == 'n' && !machines[input->machine].is_float;
        list_add(arena, &numbers,
                 format(arena, "%%%zu", is_tied ? (size_t)tie : outputs.count + inputs.count));
        if (!is_tied)
            list_add(arena, &inputs,
                     format(arena, " \"%c\"(%s)", letter,
                            is_number ? c_integer(arena, value_signed(input))
                                      : c_value(arena, wrapper, input, NULL)));
    }
    /* In an asm without operands nvcc leaves "%%" as it is, and clang does not. With one they agree. */
    if (!numbers.count && strchr(instruction->template, '%')) list_add(arena, &inputs, " \"n\"(0)");
    text_add(text, "%*sTP_ASM%s(", indent, "", instruction->is_volatile ? " volatile" : "");
    text_add_literal(text, template_replace(arena, instruction->template, numbers));
    text_add(text, "\n%*s:%s :%s%s);\n", indent + 7, "", join(arena, outputs, ","), join(arena, inputs, ","),
             instruction->clobbers_memory ? " : \"memory\"" : "");
}

static void add_step(Text *text, const Catalog *catalog, const Wrapper *wrapper, const Step *step,
                     unsigned first_output) {
    const char *outputs = step_instruction(step)->outputs;
    for (unsigned i = 0; outputs[i]; i++) {
        const char *type = machines[machine_of_constraint(outputs[i])].c_name;
        if (i == 0 || outputs[i] != outputs[i - 1]) text_add(text, "    %s", type);
        text_add(text, " r%u", first_output + i);
        if (tied_input(step, i))
            text_add(text, " = %s", c_value(text->arena, wrapper, tied_input(step, i), type));
        text_add(text, "%s", outputs[i + 1] == outputs[i] ? "," : ";\n");
    }
    size_t count = step->instructions.count;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count) {
            const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
            text_add(text, "    %sif (%s == %s)\n", i ? "else " : "", selector->name,
                     c_argument(text->arena, catalog, selector, wrapper->cases.items[i]));
        } else if (i) {
            text_add(text, "    else\n");
        }
        add_asm(text, wrapper, step, step->instructions.items[i], first_output, count > 1 ? 8 : 4);
    }
}

static bool is_used(const Wrapper *wrapper, unsigned index) {
    const Parameter *parameter = &wrapper->parameters.items[index];
    return wrapper_reads(wrapper, parameter) || parameter->stores.count ||
           ((int)index == wrapper->selector && wrapper->cases.count > 1);
}

static void add_return(Text *text, Type type, Strings fields) {
    if (type.lanes && !type.is_pointer)
        text_add(text, "    %s result = {%s};\n    return result;\n", type_c_name(text->arena, type),
                 join(text->arena, fields, ", "));
    else if (fields.count)
        text_add(text, "    return %s;\n", fields.items[0]);
}

static Strings field_expressions(Arena *arena, const Wrapper *wrapper, Type type, Values values) {
    Strings fields = {0};
    FOR_EACH(value, values)
    list_add(arena, &fields, c_value(arena, wrapper, value, type_field_c_name(arena, type)));
    return fields;
}

void c_add_results(Text *text, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    Parameters stored = wrapper_stores(arena, wrapper);
    FOR_EACH(at, stored) {
        const Parameter *parameter = *at;
        Type pointee = type_pointee(parameter->type);
        const char *target = format(arena, pointee.lanes ? "(*%s)" : "*%s", parameter->name);
        Strings fields = field_expressions(arena, wrapper, pointee, parameter->stores);
        for (unsigned i = 0; i < fields.count; i++)
            text_add(text, "    %s = %s;\n", type_field_of(arena, pointee, target, i), fields.items[i]);
    }
    add_return(text, wrapper->result, field_expressions(arena, wrapper, wrapper->result, wrapper->results));
}

static void add_asm_body(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    for (unsigned i = 0; i < wrapper->parameters.count; i++)
        if (!is_used(wrapper, i)) text_add(text, "    (void)%s;\n", wrapper->parameters.items[i].name);
    unsigned output_count = 0;
    FOR_EACH(step, wrapper->steps) {
        add_step(text, catalog, wrapper, step, output_count);
        output_count += (unsigned)strlen(step_instruction(step)->outputs);
    }
    c_add_results(text, wrapper);
}

static void add_body_for_each_arch(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    text_add(text, "#ifndef __CUDA_ARCH__\n#error \"%s differs between GPUs. Define __CUDA_ARCH__.\"\n",
             wrapper->name);
    for (; wrapper->older; wrapper = wrapper->older) {
        text_add(text, "#elif __CUDA_ARCH__ >= %d0\n", wrapper->older_below);
        add_asm_body(text, catalog, wrapper);
    }
    text_add(text, "#else\n");
    add_asm_body(text, catalog, wrapper);
    text_add(text, "#endif\n");
}

typedef struct Converter {
    const char *name, *body;
} Converter;

/* Converts `expression`, of the type `from`. `fields` say what becomes of its fields. */
static const char *convert(Converters *converters, const char *expression, Type from, Type to,
                           Values fields) {
    Arena *arena = converters->definitions.arena;
    Strings expressions = {0};
    FOR_EACH(value, fields) {
        const char *wanted = type_field_c_name(arena, to);
        list_add(arena, &expressions,
                 value->source == SOURCE_CONSTANT
                     ? "0"
                     : c_converted(arena, type_field_of(arena, from, "value", value->field),
                                   type_field_c_name(arena, from), value, wanted));
    }
    Text body = {.arena = arena};
    add_return(&body, to, expressions);
    const char *name = format(arena, "tp_%s_of_%s", type_name(arena, to), type_name(arena, from));
    FOR_EACH(known, converters->known) {
        if (!equal(known->name, name)) continue;
        if (equal(known->body, body.bytes)) return format(arena, "%s(%s)", name, expression);
        name = format(arena, "%s_", name);
    }
    list_add(arena, &converters->known, (Converter){name, body.bytes});
    text_add(&converters->definitions, "TP_INLINE %s %s(%s value) {\n%s}\n\n", type_c_name(arena, to), name,
             type_c_name(arena, from), body.bytes);
    return format(arena, "%s(%s)", name, expression);
}

static void add_sibling_body(Text *text, const Wrapper *wrapper, const SiblingCall *call,
                             Converters *converters) {
    const Wrapper *sibling = call->sibling;
    Strings arguments = {0};
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *ours = &wrapper->parameters.items[i], *theirs = &sibling->parameters.items[i];
        list_add(text->arena, &arguments,
                 type_equal(ours->type, theirs->type)
                     ? ours->name
                     : convert(converters, ours->name, ours->type, theirs->type, call->arguments[i]));
    }
    const char *expression = format(text->arena, "%s(%s)", sibling->name, join(text->arena, arguments, ", "));
    if (call->results.count)
        text_add(text, "    return %s;\n",
                 convert(converters, expression, sibling->result, wrapper->result, call->results));
    else
        text_add(text, "    %s;\n", expression);
}

void c_add_wrapper(Text *text, const Catalog *catalog, const Wrapper *wrapper, const SiblingCall *call,
                   Converters *converters) {
    add_comment(text, catalog, wrapper);
    text_add(text, "TP_INLINE %s {\n", c_signature(text->arena, wrapper));
    if (call->sibling)
        add_sibling_body(text, wrapper, call, converters);
    else if (wrapper->older)
        add_body_for_each_arch(text, catalog, wrapper);
    else
        add_asm_body(text, catalog, wrapper);
    text_add(text, "}\n");
}
