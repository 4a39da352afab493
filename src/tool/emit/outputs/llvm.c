/* bindings/llvm/FAMILY.ll: always-inline functions, in the syntax that LLVM 15 and all later versions read.
 * A name that the emitter makes up starts with a dot or is rN, which no parameter's does. */
#include "catalog/value.h"
#include "emit/emit.h"
#include "emit/llvm_asm.h"
#include "emit/routine.h"
#include "emit/usage.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Text *text;
    Arena *arena;
    const Wrapper *routine;
    unsigned temporaries;
} Body;

static const char *temporary(Body *body) {
    return format(body->arena, "%%.%u", body->temporaries++);
}

static const char *define(Body *body, const char *instruction) {
    const char *name = temporary(body);
    text_add(body->text, "  %s = %s\n", name, instruction);
    return name;
}

static const char *source(Body *body, const Value *value) {
    Arena *arena = body->arena;
    const MachineInfo *machine = &machines[value->machine];
    if (value->source == SOURCE_OUTPUT) return format(arena, "%%r%u", value->index);
    if (value->source == SOURCE_CONSTANT && machine->is_float) /* as bits, which keeps a NaN's */
        return format(arena, "bitcast (i%u %" PRId64 " to %s)", machine->bits, value_signed(value),
                      machine->llvm);
    if (value->source == SOURCE_CONSTANT) return format(arena, "%" PRId64, value_signed(value));
    const char *name = format(arena, "%%%s", value_source_text(arena, body->routine, value));
    if (!body->routine->parameters.items[value->index].type.is_pointer) return name;
    return define(body, format(arena, "ptrtoint ptr %s to i64", name));
}

/* Writes the value's conversions, and returns its type and name. */
static const char *operand(Body *body, const Value *value) {
    Arena *arena = body->arena;
    const char *typed = format(arena, "%s %s", machines[value->machine].llvm, source(body, value));
    for (const Conversion *at = value->conversions; at < value->conversions + value->conversion_count; at++) {
        const char *to = machines[at->to].llvm;
        const char *instruction = at->kind == CONVERT_NONZERO
                                      ? format(arena, "icmp ne %s, 0", typed)
                                      : format(arena, "%s %s to %s", conversion_names[at->kind], typed, to);
        typed = format(arena, "%s %s", to, define(body, instruction));
    }
    return typed;
}

/* `result` names what it returns, or is NULL. */
static void add_call(Body *body, const char *result, const char *type, LlvmAsm code, const char *arguments) {
    text_add(body->text, "  %s%scall %s asm%s %s, \"%s\"(%s)%s%s\n", result ? result : "",
             result ? " = " : "", type, code.is_volatile ? " sideeffect" : "",
             llvm_string(body->arena, code.text), code.constraints, arguments,
             code.is_pure ? " readnone willreturn" : "", code.is_convergent ? " convergent" : "");
}

/* Branches to the call that the selector chooses. */
static void add_choice(Body *body, const Step *step, const char *result, const char *type,
                       const char *arguments) {
    Arena *arena = body->arena;
    const Wrapper *routine = body->routine;
    Value selector = value_parameter(routine, (unsigned)routine->selector, 0);
    size_t number = (size_t)(step - routine->steps.items), count = step->instructions.count;
    Strings incoming = {0};
    for (size_t i = 0; i < count; i++) {
        const char *label = format(arena, ".step%zu.case%zu", number, i);
        if (i + 1 < count) {
            Value chosen = value_constant(selector.machine, (uint64_t)routine->cases.items[i]);
            const char *matches = define(
                body, format(arena, "icmp eq %s, %s", operand(body, &selector), source(body, &chosen)));
            text_add(body->text, "  br i1 %s, label %%%s, label %%%s.not\n", matches, label, label);
        } else {
            text_add(body->text, "  br label %%%s\n", label);
        }
        text_add(body->text, "%s:\n", label);
        const char *own = result ? temporary(body) : NULL;
        add_call(body, own, type, llvm_asm(arena, step, step->instructions.items[i]), arguments);
        if (own) list_add(arena, &incoming, format(arena, "[ %s, %%%s ]", own, label));
        text_add(body->text, "  br label %%.step%zu.done\n", number);
        if (i + 1 < count) text_add(body->text, "%s.not:\n", label);
    }
    text_add(body->text, ".step%zu.done:\n", number);
    if (result) text_add(body->text, "  %s = phi %s %s\n", result, type, join(arena, incoming, ", "));
}

/* Returns the type and name of all the step's outputs together. */
static const char *add_step(Body *body, const Step *step, unsigned first_output, bool extracts) {
    Arena *arena = body->arena;
    Strings types = llvm_output_types(arena, step_instruction(step)), arguments = {0};
    Values registers = step_registers(arena, step);
    FOR_EACH(input, registers) list_add(arena, &arguments, operand(body, input));
    const char *type = llvm_aggregate(arena, types), *result = NULL;
    if (types.count) result = types.count == 1 ? format(arena, "%%r%u", first_output) : temporary(body);

    if (step_choice_count(step) > 1)
        add_choice(body, step, result, type, join(arena, arguments, ", "));
    else
        add_call(body, result, type, llvm_asm(arena, step, step_instruction(step)),
                 join(arena, arguments, ", "));
    for (unsigned i = 0; extracts && types.count > 1 && i < types.count; i++)
        text_add(body->text, "  %%r%u = extractvalue %s %s, %u\n", first_output + i, type, result, i);
    return result ? format(arena, "%s %s", type, result) : type;
}

static bool returns_its_one_step(const Wrapper *routine) {
    bool same =
        routine->steps.count == 1 && routine->results.count == step_output_count(routine->steps.items);
    for (unsigned i = 0; same && i < routine->results.count; i++) {
        const Value *value = &routine->results.items[i];
        same = value->source == SOURCE_OUTPUT && value->index == i && !value->conversion_count;
    }
    FOR_EACH(parameter, routine->parameters) same &= !parameter->stores.count;
    return same;
}

static void add_stores(Body *body, const Parameter *parameter) {
    for (unsigned i = 0; i < parameter->stores.count; i++) {
        const Value *value = &parameter->stores.items[i];
        const char *address = format(body->arena, "%%%s", parameter->name);
        if (i)
            address = define(body, format(body->arena, "getelementptr %s, ptr %s, i32 %u",
                                          machines[value_machine(value)].llvm, address, i));
        const char *stored = operand(body, value);
        text_add(body->text, "  store %s, ptr %s, align %u\n", stored, address,
                 machines[value_machine(value)].bits / 8);
    }
}

/* Returns the type and name of the result. */
static const char *add_result(Body *body, const char *type) {
    Values results = body->routine->results;
    if (results.count < 2) return results.count ? operand(body, results.items) : type;
    const char *whole = "undef";
    for (unsigned i = 0; i < results.count; i++)
        whole = define(body, format(body->arena, "insertvalue %s %s, %s, %u", type, whole,
                                    operand(body, &results.items[i]), i));
    return format(body->arena, "%s %s", type, whole);
}

/* The back end knows the GPU, answers the call of __nvvm_reflect, and drops the branch that is not taken. */
static void add_branch_to_older(Text *text, int below, const char *type, const char *call) {
    bool is_void = equal(type, "void");
    text_add(text,
             "  %%.arch = call i32 @__nvvm_reflect(ptr @.cuda_arch)\n"
             "  %%.is_older = icmp ult i32 %%.arch, %d0\n"
             "  br i1 %%.is_older, label %%.older, label %%.newer\n"
             ".older:\n  %scall %s %s\n  ret %s%s\n.newer:\n",
             below, is_void ? "" : "%.result = ", type, call, type, is_void ? "" : " %.result");
}

static void add_routine(Text *text, const Wrapper *routine, const char *name) {
    Arena *arena = text->arena;
    const char *older = format(arena, "%s$below_sm_%d", routine->name, routine->older_below);
    if (routine->older) add_routine(text, routine->older, older);
    Body body = {text, arena, routine, 0};
    Strings parameters = {0}, types = {0};
    FOR_EACH(parameter, routine->parameters) {
        Type type = parameter->type;
        for (unsigned i = 0; i < type_field_count(type); i++)
            list_add(arena, &parameters,
                     format(arena, "%s %%%s", type.is_pointer ? "ptr" : machines[type.scalar->machine].llvm,
                            type_field_of(arena, type, parameter->name, i)));
    }
    FOR_EACH(value, routine->results) list_add(arena, &types, machines[value_machine(value)].llvm);
    bool is_convergent = false, is_direct = returns_its_one_step(routine);
    FOR_EACH(step, routine->steps) {
        FOR_EACH(instruction, step->instructions) is_convergent |= !instruction_is_single(*instruction);
    }
    const char *type = llvm_aggregate(arena, types), *returned = NULL;
    text_add(text, "\n; %s%s\ndefine %s%s @%s(%s) #0%s {\n", routine_summary(arena, routine),
             usage_text(arena, NULL, routine, USAGE_NUMBERS, "\n; "),
             equal(name, routine->name) ? "" : "internal ", type, name, join(arena, parameters, ", "),
             is_convergent ? " convergent" : "");
    if (routine->older)
        add_branch_to_older(text, routine->older_below, type,
                            format(arena, "@%s(%s)", older, join(arena, parameters, ", ")));
    unsigned output_count = 0;
    FOR_EACH(step, routine->steps) {
        returned = add_step(&body, step, output_count, !is_direct);
        output_count += step_output_count(step);
    }
    Parameters stored = wrapper_stores(arena, routine);
    FOR_EACH(parameter, stored) add_stores(&body, *parameter);
    if (!is_direct) returned = add_result(&body, type);
    text_add(text, "  ret %s\n}\n", returned);
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Routines routines = routines_of(outputs->arena, catalog);
    Strings families = catalog_families(outputs->arena, catalog);
    FOR_EACH(family, families) {
        Text *text = output_open(outputs, "bindings/llvm/%s.ll", *family);
        text_add(text, "; Link it with `llvm-link --only-needed --internalize`, then inline.\n"
                       "target triple = \"nvptx64-nvidia-cuda\"\n\n"
                       "attributes #0 = { alwaysinline nounwind }\n");
        bool asks_for_arch = false;
        FOR_EACH(routine, routines) {
            if (!equal(routine->family, *family)) continue;
            add_routine(text, routine, routine->name);
            asks_for_arch |= routine->older != NULL;
        }
        if (asks_for_arch)
            text_add(text, "\n@.cuda_arch = private constant [12 x i8] c\"__CUDA_ARCH\\00\"\n"
                           "declare i32 @__nvvm_reflect(ptr)\n");
    }
    return true;
}

const Output output_llvm = {.name = "llvm", .folder = "bindings/llvm/", .emit = emit};
