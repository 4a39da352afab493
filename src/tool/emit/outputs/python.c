/* bindings/python/texprobe_device: a typed declaration of each wrapper, which src/python compiles for
 * numba and Triton. The wheel ships this folder as texprobe.device. It works under either name, so that the
 * one made from a user's probes can be installed beside that. */
#include "catalog/value.h"
#include "emit/binding.h"
#include "emit/emit.h"
#include "emit/llvm_asm.h"
#include "emit/usage.h"
#include "util/name_set.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define PACKAGE "bindings/python/texprobe_device"

/* Python's keywords, and the names that generated code uses. */
static const char reserved[] =
    " False None True and as assert async await break class continue def del elif else except finally for "
    "from"
    " global if import in is lambda nonlocal not or pass raise return try while with yield"
    " _asm _c _families _wrapper tuple ";

static const char project[] = "[build-system]\n"
                              "requires = [\"flit_core>=3.11\"]\n"
                              "build-backend = \"flit_core.buildapi\"\n\n"
                              "[project]\n"
                              "name = \"texprobe-device\"\n"
                              "version = \"0\"\n"
                              "license = \"Apache-2.0 WITH LLVM-exception\"\n"
                              "description = \"Device functions from your probes. Install texprobe too.\"\n";

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    Text *types;
    NameSet aliases;
    Text asms, functions; /* of the family in hand */
    NameSet keys;
} Package;

static const char *numba_type(Arena *arena, const Scalar *scalar) {
    if (scalar->kind == SCALAR_BOOL) return "boolean";
    const char *kind = scalar->kind == SCALAR_FLOAT    ? "float"
                       : scalar->kind == SCALAR_SIGNED ? "int"
                                                       : "uint";
    return format(arena, "%s%u", kind, machines[scalar->machine].bits);
}

/* "_c.Float4". Defines it, the first time. */
static const char *annotation(Package *package, Type type) {
    Arena *arena = package->arena;
    char *name = type.is_pointer ? format(arena, "pointer") : format(arena, "%s", type_name(arena, type));
    name[0] = (char)toupper((unsigned char)name[0]);
    if (name_set_add(arena, &package->aliases, name)) {
        ScalarKind kind = type.scalar->kind;
        const char *field = kind == SCALAR_FLOAT ? "float" : kind == SCALAR_BOOL ? "bool" : "int";
        Strings fields = {0};
        for (unsigned i = 0; i < type.lanes; i++) list_add(arena, &fields, field);
        if (type.is_pointer)
            text_add(package->types, "%s = Annotated[Any, Kind(\"uint64\", is_pointer=True)]\n", name);
        else
            text_add(package->types, "%s = Annotated[%s, Kind(\"%s\", lanes=%u)]\n", name,
                     type.lanes ? format(arena, "tuple[%s]", join(arena, fields, ", ")) : field,
                     numba_type(arena, type.scalar), type.lanes);
    }
    return format(arena, "_c.%s", name);
}

/* As the catalog spells them, with spaces between. `wrapper` has its parameters' Python names. */
static const char *values_text(Arena *arena, const Wrapper *wrapper, Values values) {
    Strings parts = {0};
    FOR_EACH(value, values) list_add(arena, &parts, value_text(arena, wrapper, value));
    return join(arena, parts, " ");
}

static const char *step_text(Package *package, const Wrapper *wrapper, const Step *step) {
    Arena *arena = package->arena;
    Text text = {.arena = arena};
    for (size_t i = 0; i < step_choice_count(step); i++) {
        const Instruction *instruction = step->instructions.items[i];
        const char *key = llvm_asm_key(arena, step, instruction);
        text_add(&text, "\"%s\", ", key);
        if (!name_set_add(arena, &package->keys, key)) continue;
        LlvmAsm code = llvm_asm(arena, step, instruction);
        text_add(&package->asms, "    \"%s\": _asm(%s, \"%s\"%s%s%s),\n", key,
                 binding_string(arena, code.text), code.constraints,
                 code.is_volatile ? ", volatile=True" : "", code.is_pure ? ", pure=True" : "",
                 code.is_convergent ? ", convergent=True" : "");
    }
    return format(arena, "(%s\"%s\")", text.bytes, values_text(arena, wrapper, step_registers(arena, step)));
}

static Wrapper with_python_names(Arena *arena, const Wrapper *original) {
    Wrapper wrapper = wrapper_copy(arena, original);
    FOR_EACH(parameter, wrapper.parameters) parameter->name = binding_name(arena, parameter->name, reserved);
    return wrapper;
}

/* The arguments of the decorator, and of the `lowering` that it is given for older GPUs. */
static const char *lowering_text(Package *package, const Wrapper *wrapper) {
    Arena *arena = package->arena;
    Strings parts = {0}, stores = {0};
    Values results = {0};
    FOR_EACH(step, wrapper->steps) list_add(arena, &parts, step_text(package, wrapper, step));
    FOR_EACH(value, wrapper->results) list_add(arena, &results, *value);
    FOR_EACH(parameter, wrapper->parameters) {
        if (!binding_returns(wrapper, parameter)) continue;
        FOR_EACH(value, parameter->stores) list_add(arena, &results, *value);
    }
    Parameters stored = wrapper_stores(arena, wrapper);
    FOR_EACH(at, stored) {
        if (!binding_returns(wrapper, *at))
            list_add(
                arena, &stores,
                format(arena, "\"%s\": \"%s\"", (*at)->name, values_text(arena, wrapper, (*at)->stores)));
    }
    if (results.count)
        list_add(arena, &parts, format(arena, "returns=\"%s\"", values_text(arena, wrapper, results)));
    if (stores.count) list_add(arena, &parts, format(arena, "stores={%s}", join(arena, stores, ", ")));
    if (wrapper->selector >= 0) {
        Text selector = {.arena = arena};
        FOR_EACH(value, wrapper->cases) text_add(&selector, ", %" PRId64, *value);
        list_add(arena, &parts,
                 format(arena, "selector=(\"%s\"%s)", wrapper->parameters.items[wrapper->selector].name,
                        text_string(&selector)));
    }
    if (wrapper->older) {
        Wrapper older = with_python_names(arena, wrapper->older);
        list_add(arena, &parts,
                 format(arena, "older=(%d, _wrapper.lowering(%s))", wrapper->older_below,
                        lowering_text(package, &older)));
    }
    return join(arena, parts, ", ");
}

static void add_wrapper(Package *package, const Wrapper *original, const char *name) {
    Arena *arena = package->arena;
    Wrapper wrapper = with_python_names(arena, original);
    text_add(&package->functions, "\n@_wrapper(%s)\n", lowering_text(package, &wrapper));

    Strings parameters = {0}, results = {0};
    if (wrapper.results.count) list_add(arena, &results, annotation(package, wrapper.result));
    FOR_EACH(parameter, wrapper.parameters) {
        if (binding_returns(&wrapper, parameter)) {
            list_add(arena, &results, annotation(package, type_pointee(parameter->type)));
            continue;
        }
        const char *part = format(arena, "%s: %s", parameter->name, annotation(package, parameter->type));
        if (binding_has_default(&wrapper, parameter))
            part = parameter->type.scalar->kind == SCALAR_BOOL && !parameter->type.is_pointer
                       ? format(arena, "%s = %s", part, parameter->default_value ? "True" : "False")
                       : format(arena, "%s = %" PRId64, part, parameter->default_value);
        list_add(arena, &parameters, part);
    }
    const char *result = results.count ? join(arena, results, ", ") : "None";
    text_add(&package->functions, "def %s(%s) -> %s:\n    \"\"\"%s.\n%s\n    \"\"\"\n", name,
             join(arena, parameters, ", "), results.count > 1 ? format(arena, "tuple[%s]", result) : result,
             wrapper_call(arena, &wrapper),
             usage_text(arena, package->catalog, &wrapper, USAGE_BINDING, "\n    "));
}

/* Returns the names that it defines. */
static Strings write_family(Package *package, const Catalog *catalog, const char *family, Text *text) {
    Arena *arena = package->arena;
    package->asms = package->functions = (Text){.arena = arena};
    package->keys = (NameSet){0};
    Strings names = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!equal(wrapper->family, family)) continue;
        const char *name = binding_name(arena, wrapper->name + strlen("tp_"), reserved);
        add_wrapper(package, wrapper, name);
        list_add(arena, &names, name);
    }
    text_add(text,
             "# mypy: disable-error-code=\"empty-body\"\n"
             "from texprobe._wrapper import Asm as _asm\n"
             "from texprobe._wrapper import Family\n\n"
             "from .. import _c\n\n"
             "_wrapper = Family({\n%s})\n%s",
             text_string(&package->asms), text_string(&package->functions));
    return names;
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Arena *arena = outputs->arena;
    Package package = {.arena = arena, .catalog = catalog, .types = output_open(outputs, PACKAGE "/_c.py")};
    text_add(package.types, "\"\"\"C's types, as a type checker and numba-cuda each see them.\"\"\"\n\n"
                            "from typing import Annotated, Any\n\n"
                            "from texprobe._wrapper import Kind\n\n");
    Text *top = output_open(outputs, PACKAGE "/__init__.py");
    text_add(top, "\"\"\"CUDA's texture and surface calls, for numba's kernels.\"\"\"\n\n");
    text_add(output_open(outputs, PACKAGE "/_families/__init__.py"),
             "\"\"\"A module for each family.\"\"\"\n");

    Strings families = catalog_families(arena, catalog);
    FOR_EACH(family, families) {
        const char *module = binding_name(arena, *family, reserved);
        Text *text = output_open(outputs, PACKAGE "/_families/%s.py", module);
        Strings names = write_family(&package, catalog, *family, text);
        text_add(text, "\n__all__ = [\n    \"%s\",\n]\n", join(arena, names, "\",\n    \""));
        text_add(top, "from ._families.%s import *\n", module);
    }
    text_add(top, "\n");
    Enumeration constants = binding_constants(arena, catalog, reserved);
    FOR_EACH(at, constants.values) text_add(top, "%s = %" PRId64 "\n", at->name, at->value);

    /* User wrappers sort last. Without any, the package is the one that the wheel has. */
    size_t count = catalog->wrappers.count;
    if (count && catalog->wrappers.items[count - 1].origin == ORIGIN_USER)
        text_add(output_open(outputs, "bindings/python/pyproject.toml"), "%s", project);
    return true;
}

const Output output_python = {.name = "python", .folder = "bindings/python/", .emit = emit};
