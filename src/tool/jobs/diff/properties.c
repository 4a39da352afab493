#include "jobs/diff/properties.h"

#include "catalog/value.h"
#include "ptx/template.h"

#include <inttypes.h>
#include <string.h>

/* The element type is spelled T, so that the text is the same for all the wrappers of a function. */
static const char *generic_type(Arena *arena, const Wrapper *wrapper, Type type) {
    return wrapper->element.scalar && type_equal(type, wrapper->element) ? "T" : type_name(arena, type);
}

static const char *signature(Arena *arena, const Wrapper *wrapper) {
    Strings parameters = {0};
    FOR_EACH(at, wrapper->parameters) {
        /* With a result, a parameter of that type is a coordinate that happens to be a float too. */
        const char *type = type_is_void(wrapper->result) && at == wrapper->parameters.items
                               ? generic_type(arena, wrapper, at->type)
                               : type_name(arena, at->type);
        list_add(arena, &parameters,
                 format(arena, "%s %s%s", at->enumeration ? at->enumeration : type, at->name,
                        at->has_default ? format(arena, " = %" PRId64, at->default_value) : ""));
    }
    return format(arena, "%s(%s)", generic_type(arena, wrapper, wrapper->result),
                  join(arena, parameters, ", "));
}

static const char *selector(Arena *arena, const Wrapper *wrapper) {
    if (wrapper->selector < 0) return "none";
    Strings values = {0};
    FOR_EACH(value, wrapper->cases) list_add(arena, &values, format(arena, "%" PRId64, *value));
    return format(arena, "%s in {%s}", wrapper->parameters.items[wrapper->selector].name,
                  join(arena, values, ", "));
}

typedef const char *InstructionText(Arena *arena, const Wrapper *wrapper, const Step *step,
                                    const Instruction *instruction);

/* The text of each step's instructions. Cases that give the same text stand once. */
static const char *each_instruction(Arena *arena, const Wrapper *wrapper, InstructionText *text) {
    Strings steps = {0};
    FOR_EACH(step, wrapper->steps) {
        Strings cases = {0};
        bool vary = false;
        FOR_EACH(instruction, step->instructions) {
            list_add(arena, &cases, text(arena, wrapper, step, *instruction));
            vary |= !equal(cases.items[0], cases.items[cases.count - 1]);
        }
        if (!vary && cases.count) cases.count = 1;
        list_add(arena, &steps, join(arena, cases, " | "));
    }
    return join(arena, steps, "; ");
}

/* Asm that is more than one texture instruction is compared as a whole. */
static const char *opcode_text(Arena *arena, const Wrapper *wrapper, const Step *step,
                               const Instruction *instruction) {
    (void)wrapper, (void)step;
    PtxInstruction parsed;
    const char *text = instruction_parse(arena, instruction, &parsed)
                           ? parsed.opcode
                           : join(arena, split(arena, instruction->template, " \t\r\n"), " ");
    return format(arena, "%s%s%s", text, instruction->is_volatile ? " (volatile)" : "",
                  instruction->clobbers_memory ? " (clobbers memory)" : "");
}

static const char *operand_text(Arena *arena, const Wrapper *wrapper, const Step *step,
                                const Instruction *instruction) {
    Strings operands = {0};
    for (size_t i = 0; instruction->outputs[i]; i++) list_add(arena, &operands, format(arena, "$%zu", i));
    size_t output_count = operands.count;
    FOR_EACH(input, step->inputs) list_add(arena, &operands, value_text(arena, wrapper, input));
    PtxInstruction parsed;
    if (!instruction_parse(arena, instruction, &parsed))
        return join(arena, (Strings){.items = operands.items + output_count, .count = step->inputs.count},
                    ", ");
    parsed.opcode = "";
    const char *text = template_fill(arena, ptx_print(arena, &parsed), operands);
    return copy_bytes(arena, text + strlen(" "), strlen(text) - strlen(" ;"));
}

static const char *constraint_text(Arena *arena, const Wrapper *wrapper, const Step *step,
                                   const Instruction *instruction) {
    (void)wrapper, (void)step;
    return instruction_constraints(arena, instruction);
}

static const char *intrinsic_text(Arena *arena, const Wrapper *wrapper, const Step *step,
                                  const Instruction *instruction) {
    (void)arena, (void)wrapper, (void)step;
    return instruction->intrinsic ? instruction->intrinsic : "none";
}

static const char *instructions(Arena *arena, const Wrapper *wrapper) {
    return each_instruction(arena, wrapper, opcode_text);
}

static const char *operands(Arena *arena, const Wrapper *wrapper) {
    return each_instruction(arena, wrapper, operand_text);
}

static const char *constraints(Arena *arena, const Wrapper *wrapper) {
    return each_instruction(arena, wrapper, constraint_text);
}

static const char *intrinsics(Arena *arena, const Wrapper *wrapper) {
    return each_instruction(arena, wrapper, intrinsic_text);
}

static void add_values(Arena *arena, const Wrapper *wrapper, const char *target, Values values,
                       Strings *parts) {
    Strings fields = {0};
    FOR_EACH(value, values) list_add(arena, &fields, value_text(arena, wrapper, value));
    if (fields.count) list_add(arena, parts, format(arena, "%s{%s}", target, join(arena, fields, ", ")));
}

static const char *results(Arena *arena, const Wrapper *wrapper) {
    Strings parts = {0};
    add_values(arena, wrapper, "", wrapper->results, &parts);
    FOR_EACH(at, wrapper->parameters) {
        add_values(arena, wrapper, format(arena, "*%s = ", at->name), at->stores, &parts);
    }
    return parts.count ? join(arena, parts, ", ") : "none";
}

static const char *min_arch(Arena *arena, const Wrapper *wrapper) {
    return wrapper->min_arch ? format(arena, "sm_%d", wrapper->min_arch) : "any";
}

static const char *only_on(Arena *arena, const Wrapper *wrapper) {
    return wrapper->only_on.count ? join(arena, wrapper->only_on, ", ") : "any";
}

static const char *store_order(Arena *arena, const Wrapper *wrapper) {
    Strings names = {0};
    FOR_EACH(index, wrapper->store_order) list_add(arena, &names, wrapper->parameters.items[*index].name);
    return names.count ? join(arena, names, ", ") : "as declared";
}

static const char *older(Arena *arena, const Wrapper *wrapper) {
    const Wrapper *form = wrapper->older;
    if (!form) return "none";
    return format(arena, "below sm_%d: %s %s -> %s%s%s", wrapper->older_below, instructions(arena, form),
                  operands(arena, form), results(arena, form), form->older ? "; " : "",
                  form->older ? older(arena, form) : "");
}

static const char *pointer_form(Arena *arena, const Wrapper *wrapper) {
    (void)arena;
    return wrapper->has_pointer_form ? "yes" : "no";
}

static const char *shim(Arena *arena, const Wrapper *wrapper) {
    (void)arena;
    return wrapper->shim ? wrapper->shim : "none";
}

static const char *source(Arena *arena, const Wrapper *wrapper) {
    return format(arena, "%s%s in %s, from %s", wrapper->function, wrapper->is_sparse ? " (sparse)" : "",
                  wrapper->family, origin_names[wrapper->origin]);
}

static const struct {
    const char *name;
    const char *(*text)(Arena *arena, const Wrapper *wrapper);
    bool names_parameters;
    bool follows_code; /* it says nothing new if the instruction or the operands have changed */
} properties[] = {
    {"signature", .text = signature},
    {"instruction", .text = instructions},
    {"operands", operands, .names_parameters = true},
    {"constraints", constraints, .follows_code = true},
    {"intrinsic", intrinsics, .follows_code = true},
    {"source", source, .follows_code = true},
    {"results", results, .names_parameters = true},
    {"cases", selector, .names_parameters = true},
    {"min_arch", .text = min_arch},
    {"only_on", .text = only_on},
    {"store_order", store_order, .names_parameters = true},
    {"older", .text = older},
    {"pointer_form", .text = pointer_form},
    {"shim", .text = shim},
};

/* `new`, with the names that its parameters had in `old` at the same positions. */
static Wrapper with_old_names(Arena *arena, const Wrapper *old, const Wrapper *new) {
    Wrapper renamed = wrapper_copy(arena, new);
    for (size_t i = 0; i < new->parameters.count && i < old->parameters.count; i++)
        renamed.parameters.items[i].name = old->parameters.items[i].name;
    return renamed;
}

Differences wrapper_differences(Arena *arena, const Wrapper *old, const Wrapper *new) {
    Differences differences = {0};
    Wrapper renamed = with_old_names(arena, old, new);
    bool code_changed = false;
    for (size_t i = 0; i < COUNT(properties); i++) {
        if (properties[i].follows_code && code_changed) continue;
        Difference difference = {properties[i].name, properties[i].text(arena, old),
                                 properties[i].text(arena, new)};
        if (equal(difference.old, difference.new) ||
            (properties[i].names_parameters && equal(difference.old, properties[i].text(arena, &renamed))))
            continue;
        code_changed |= properties[i].text == instructions || properties[i].text == operands;
        list_add(arena, &differences, difference);
    }
    return differences;
}
