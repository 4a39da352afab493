/* bindings/julia: the package TexProbe. Each inline asm is a function named after its instruction, and each
 * wrapper a method that calls those. */
#include "catalog/value.h"
#include "emit/binding.h"
#include "emit/emit.h"
#include "emit/generic.h"
#include "emit/julia_syntax.h"
#include "emit/llvm_asm.h"
#include "emit/usage.h"
#include "util/name_set.h"

#include <inttypes.h>
#include <string.h>

/* The files of julia/, which are the same for every catalog. Assembly is a module of its own, so that no
 * wrapper's name can hide one that it uses. */
static const char project[] = {
#include "Project.toml.inc"
};
static const char opening[] = {
#include "opening.jl.inc"
};
static const char assembly[] = {
#include "Assembly.jl.inc"
};

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    Text *text;
    NameSet asms, functions, methods;
} Package;

/* Defines the function for an asm, the first time. Its name has a dot, so no other has it. */
static const char *asm_function(Package *package, const Step *step, const Instruction *instruction) {
    Arena *arena = package->arena;
    const char *key = llvm_asm_key(arena, step, instruction);
    const char *name = format(arena, "var\"%s%s\"", instruction_is_single(instruction) ? "" : "asm.", key);
    if (name_set_add(arena, &package->asms, key)) {
        LlvmAsm code = llvm_asm(arena, step, instruction);
        text_add(package->text, "@asm %s %s \"%s\"%s%s%s\n", name, julia_string(arena, code.text),
                 code.constraints, code.is_volatile ? " volatile" : "", code.is_pure ? " pure" : "",
                 code.is_convergent ? " convergent" : "");
    }
    return name;
}

static const char *is_chosen(Arena *arena, const Wrapper *wrapper, size_t index) {
    const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
    const char *name = julia_name(arena, selector->name);
    Value chosen = value_constant(selector->type.scalar->machine, (uint64_t)wrapper->cases.items[index]);
    if (value_signed(&chosen) >= 0) return format(arena, "%s == %" PRIu64, name, chosen.bits);
    return format(arena, "%s %% %s == 0x%" PRIx64, name, julia_register_type(chosen.machine), chosen.bits);
}

/* Each case is a call of its own: Julia does not inline a call whose function is one of many. */
static const char *step_call(Package *package, const Wrapper *wrapper, const Step *step) {
    Arena *arena = package->arena;
    Strings inputs = {0};
    Values registers = step_registers(arena, step);
    FOR_EACH(input, registers) list_add(arena, &inputs, julia_input(arena, wrapper, input));
    const char *arguments = join(arena, inputs, ", ");
    Text call = {.arena = arena};
    for (size_t i = 0, count = step_choice_count(step); i < count; i++) {
        if (i) text_add(&call, " :\n        ");
        if (i + 1 < count) text_add(&call, "%s ? ", is_chosen(arena, wrapper, i));
        text_add(&call, "%s(%s)", asm_function(package, step, step->instructions.items[i]), arguments);
    }
    return call.bytes;
}

static const char *stored_value(Arena *arena, const Wrapper *wrapper, const Parameter *parameter) {
    return julia_value(arena, wrapper, type_pointee(parameter->type), parameter->stores);
}

static const char *body_of(Package *package, const Wrapper *wrapper) {
    Arena *arena = package->arena;
    Text body = {.arena = arena};
    if (wrapper->older)
        text_add(&body, "    if Assembly.arch() < %d0\n    %send\n", wrapper->older_below,
                 replace_all(arena, body_of(package, wrapper->older), "\n", "\n    "));
    unsigned output = 0;
    FOR_EACH(step, wrapper->steps) {
        text_add(&body, "    ");
        for (unsigned left = step_output_count(step); left; left--)
            text_add(&body, "r%u%s", output++, left > 1 ? ", " : " = ");
        text_add(&body, "%s\n", step_call(package, wrapper, step));
    }
    Strings results = {0};
    if (wrapper->results.count)
        list_add(arena, &results, julia_value(arena, wrapper, wrapper->result, wrapper->results));
    FOR_EACH(parameter, wrapper->parameters) {
        if (binding_returns(wrapper, parameter))
            list_add(arena, &results, stored_value(arena, wrapper, parameter));
    }
    Parameters stored = wrapper_stores(arena, wrapper);
    FOR_EACH(at, stored) {
        if (!binding_returns(wrapper, *at))
            text_add(&body, "    Assembly.store!(%s, %s)\n", julia_name(arena, (*at)->name),
                     stored_value(arena, wrapper, *at));
    }
    text_add(&body, "    return %s\n", results.count ? join(arena, results, ", ") : "nothing");
    return body.bytes;
}

/* A store dispatches on the value that it is given. Any other typed wrapper takes its type first. */
static bool takes_element(const Wrapper *wrapper) {
    return wrapper->element.scalar && type_is_void(wrapper->result) && wrapper->parameters.count &&
           type_equal(wrapper->parameters.items[0].type, wrapper->element);
}

/* `element` is the type to dispatch on, or NULL. */
static const char *parameters_of(Arena *arena, const Wrapper *wrapper, const char *element) {
    Strings parts = {0};
    if (element && !takes_element(wrapper)) list_add(arena, &parts, format(arena, "::Type{%s}", element));
    FOR_EACH(parameter, wrapper->parameters) {
        if (binding_returns(wrapper, parameter)) continue;
        const char *type = element && !parts.count ? element : julia_accepted_type(arena, parameter->type);
        const char *part = format(arena, "%s::%s", julia_name(arena, parameter->name), type);
        if (binding_has_default(wrapper, parameter) && parts.count + !element)
            part = equal(type, "Bool")
                       ? format(arena, "%s = %s", part, parameter->default_value ? "true" : "false")
                       : format(arena, "%s = %" PRId64, part, parameter->default_value);
        list_add(arena, &parts, part);
    }
    return join(arena, parts, ", ");
}

static void declare_function(Package *package, const Wrapper *wrapper, const char *name, bool is_typed) {
    Arena *arena = package->arena;
    if (!name_set_add(arena, &package->functions, name)) return;
    size_t count = is_typed ? catalog_group_size(package->catalog, wrapper) : 1;
    Wrapper described = wrapper_copy(arena, generic_widest(wrapper, count));
    FOR_EACH(parameter, described.parameters) parameter->name = julia_name(arena, parameter->name);
    text_add(package->text,
             "\n\"\"\"\n    %s(%s)\n\n`%s` as inline PTX, for kernels only.\n%s\n\"\"\"\nfunction %s "
             "end\n@offer %s\n\n",
             name, parameters_of(arena, wrapper, is_typed ? "T" : NULL), wrapper->function,
             usage_text(arena, package->catalog, &described, USAGE_MARKDOWN, "\n- "), name, name);
}

static void add_wrapper(Package *package, const Wrapper *wrapper) {
    Arena *arena = package->arena;
    const char *name =
        julia_name(arena, format(arena, "%s%s", wrapper->function, wrapper->is_sparse ? "_sparse" : ""));
    const char *element = wrapper->element.scalar ? julia_type(arena, wrapper->element) : NULL;
    declare_function(package, wrapper, name, element);
    const char *body = body_of(package, wrapper), *parameters = parameters_of(arena, wrapper, element);
    const char *method = format(arena, "@inline function %s(%s)\n%send\n", name, parameters, body);

    /* char and signed char are both Int8, and long and long long both Int64. */
    const char *earlier =
        element ? name_set_claim(arena, &package->methods, format(arena, "%s %s", name, element), method)
                : NULL;
    if (!earlier) text_add(package->text, "%s", method);
    if (!earlier || equal(earlier, method)) return;
    name = julia_name(arena, wrapper->name + strlen("tp_"));
    declare_function(package, wrapper, name, false);
    text_add(package->text, "@inline function %s(%s)\n%send\n", name, parameters_of(arena, wrapper, NULL),
             body);
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Arena *arena = outputs->arena;
    text_add(output_open(outputs, "bindings/julia/Project.toml"), "%s", project);
    text_add(output_open(outputs, "bindings/julia/src/Assembly.jl"), "%s", assembly);
    Text *top = output_open(outputs, "bindings/julia/src/TexProbe.jl");
    text_add(top, "%s\n", opening);
    Enumeration constants = binding_constants(arena, catalog, julia_reserved);
    FOR_EACH(at, constants.values) {
        text_add(top, "const %s = %" PRId64 "\n@offer %s\n", at->name, at->value, at->name);
    }
    text_add(top, "\n");
    Package package = {.arena = arena, .catalog = catalog};
    Strings families = catalog_families(arena, catalog);
    FOR_EACH(family, families) {
        text_add(top, "include(\"families/%s.jl\")\n", *family);
        package.text = output_open(outputs, "bindings/julia/src/families/%s.jl", *family);
        FOR_EACH(wrapper, catalog->wrappers) {
            if (equal(wrapper->family, *family)) add_wrapper(&package, wrapper);
        }
    }
    text_add(top, "\nend\n");
    return true;
}

const Output output_julia = {.name = "julia", .folder = "bindings/julia/", .emit = emit};
