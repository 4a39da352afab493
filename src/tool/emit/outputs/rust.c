/* bindings/rust: the crate texprobe. Each inline asm is a private function in instructions.rs. Wrappers that
 * differ in their element type alone become one generic function, with a trait that each type implements by
 * calling those. Any other wrapper is a plain function. */
#include "catalog/value.h"
#include "emit/binding.h"
#include "emit/c_syntax.h"
#include "emit/emit.h"
#include "emit/generic.h"
#include "emit/llvm_asm.h"
#include "emit/rust_syntax.h"
#include "emit/usage.h"
#include "util/name_set.h"

#include <ctype.h>
#include <string.h>

#define CRATE "bindings/rust/"

/* The files of rust/, which are the same for every catalog. */
static const char manifest[] = {
#include "Cargo.toml.inc"
};
static const char opening[] = {
#include "lib.rs.inc"
};

/* rustc's own target features would not do: it has none for a GPU that is newer than it is. */
static const char cuda_arch[] =
    "\n/// What `__CUDA_ARCH__` would be. LLVM makes the call a constant.\n"
    "#[inline(always)]\nunsafe fn cuda_arch() -> i32 {\n"
    "    #[cfg(target_arch = \"nvptx64\")]\n"
    "    extern \"C\" {\n        fn __nvvm_reflect(name: &[u8; 12]) -> i32;\n    }\n"
    "    on_gpu! { __nvvm_reflect(b\"__CUDA_ARCH\\0\") }\n}\n";

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    Text *instructions, *family;
    bool asks_arch;
    NameSet asms;      /* by llvm_asm_key; the owner is the function's name */
    NameSet asm_names; /* those names */
    NameSet names;     /* of the public functions and constants */
} Crate;

/* `wanted`, with as many underscores as make it new. */
static const char *claim(Arena *arena, NameSet *taken, const char *wanted) {
    while (!name_set_add(arena, taken, wanted)) wanted = format(arena, "%s_", wanted);
    return wanted;
}

/* Defines the function for an asm, the first time. */
static const char *asm_function(Crate *crate, const Step *step, const Instruction *instruction) {
    Arena *arena = crate->arena;
    const char *key = llvm_asm_key(arena, step, instruction);
    Text *name = arena_new(arena, Text, 1);
    const Text *earlier = name_set_claim(arena, &crate->asms, key, name);
    if (earlier) return earlier->bytes;
    char *wanted = format(arena, "%s", key);
    for (char *at = wanted; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    name->arena = arena;
    text_add(name, "%s", claim(arena, &crate->asm_names, rust_name(arena, wanted)));
    text_add(crate->instructions, "\n#[inline(always)]\npub unsafe fn %s%s", name->bytes,
             rust_asm_function(arena, step, instruction));
    return name->bytes;
}

static const char *step_call(Crate *crate, const Wrapper *wrapper, const Step *step) {
    Arena *arena = crate->arena;
    Strings inputs = {0}, calls = {0};
    Values registers = step_registers(arena, step);
    FOR_EACH(input, registers) list_add(arena, &inputs, rust_input(arena, wrapper, input));
    for (size_t i = 0; i < step_choice_count(step); i++)
        list_add(arena, &calls,
                 format(arena, "instructions::%s(%s)", asm_function(crate, step, step->instructions.items[i]),
                        join(arena, inputs, ", ")));
    if (calls.count < 2) return join(arena, calls, "");
    const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
    Text text = {.arena = arena};
    text_add(&text, "match %s {\n", selector->name);
    for (size_t i = 0; i < calls.count; i++)
        text_add(&text, "        %s => %s,\n",
                 i + 1 < calls.count ? rust_number(arena, selector->type, wrapper->cases.items[i]) : "_",
                 calls.items[i]);
    return format(arena, "%s    }", text.bytes);
}

static bool has_output(Values values, unsigned output) {
    FOR_EACH(value, values) {
        if (value->source == SOURCE_OUTPUT && value->index == output) return true;
    }
    return false;
}

static bool uses_output(const Wrapper *wrapper, unsigned output) {
    bool is_used = has_output(wrapper->results, output);
    FOR_EACH(step, wrapper->steps) is_used |= has_output(step->inputs, output);
    FOR_EACH(parameter, wrapper->parameters) is_used |= has_output(parameter->stores, output);
    return is_used;
}

/* The variables that receive a step's outputs, of which the first is number `output`. */
static Strings output_names(Arena *arena, const Wrapper *wrapper, const Step *step, unsigned output) {
    Strings names = {0};
    for (unsigned left = step_output_count(step); left; left--, output++)
        list_add(arena, &names, format(arena, "%sr%u", uses_output(wrapper, output) ? "" : "_", output));
    return names;
}

static const char *stored_value(Arena *arena, const Wrapper *wrapper, const Parameter *parameter) {
    return rust_value(arena, wrapper, type_pointee(parameter->type), parameter->stores);
}

/* What follows the steps: the stores, then the value that is returned. */
static const char *ending_of(Arena *arena, const Wrapper *wrapper) {
    Text ending = {.arena = arena};
    Parameters stored = wrapper_stores(arena, wrapper);
    FOR_EACH(at, stored) {
        if (!binding_returns(wrapper, *at))
            text_add(&ending, "    %s.write(%s);\n", (*at)->name, stored_value(arena, wrapper, *at));
    }
    Strings results = {0};
    if (wrapper->results.count)
        list_add(arena, &results, rust_value(arena, wrapper, wrapper->result, wrapper->results));
    FOR_EACH(parameter, wrapper->parameters) {
        if (binding_returns(wrapper, parameter))
            list_add(arena, &results, stored_value(arena, wrapper, parameter));
    }
    if (results.count) text_add(&ending, "    %s\n", rust_tuple(arena, results));
    return text_string(&ending);
}

static const char *steps_of(Crate *crate, const Wrapper *wrapper) {
    Arena *arena = crate->arena;
    Text body = {.arena = arena};
    const char *ending = ending_of(arena, wrapper);
    unsigned output = 0;
    FOR_EACH(step, wrapper->steps) {
        Strings names = output_names(arena, wrapper, step, output);
        const char *outputs = rust_tuple(arena, names), *call = step_call(crate, wrapper, step);
        output += (unsigned)names.count;
        bool is_last = step == &wrapper->steps.items[wrapper->steps.count - 1];
        if (is_last && equal(ending, format(arena, "    %s\n", outputs)))
            ending = format(arena, "    %s\n", call);
        else
            text_add(&body, "    %s%s;\n", names.count ? format(arena, "let %s = ", outputs) : "", call);
    }
    return format(arena, "%s%s", text_string(&body), ending);
}

/* A copy whose parameters have their names in Rust. */
static Wrapper renamed(Arena *arena, const Wrapper *original) {
    Wrapper wrapper = wrapper_copy(arena, original);
    FOR_EACH(parameter, wrapper.parameters) parameter->name = rust_name(arena, parameter->name);
    return wrapper;
}

static const char *indented(Arena *arena, const char *lines) {
    Text text = {.arena = arena};
    Strings each = split(arena, lines, "\n");
    FOR_EACH(line, each) text_add(&text, "    %s\n", *line);
    return text_string(&text);
}

static const char *body_of(Crate *crate, const Wrapper *wrapper) {
    Arena *arena = crate->arena;
    if (!wrapper->older) return steps_of(crate, wrapper);
    Wrapper older = renamed(arena, wrapper->older);
    const char *first = indented(arena, body_of(crate, &older));
    crate->asks_arch = true;
    return format(arena, "    if crate::cuda_arch() < %d0 {\n%s    } else {\n%s    }\n", wrapper->older_below,
                  first, indented(arena, steps_of(crate, wrapper)));
}

/* Wrappers that are one generic function, or a wrapper alone. */
typedef struct {
    const Wrapper *wrappers;
    size_t count;
    bool *is_element; /* for the result, then for each parameter: whether its type is the element type */
} Group;

/* `element` is the name of the type parameter. */
static const char *type_at(Arena *arena, Group group, size_t position, const char *element) {
    if (group.is_element[position]) return element;
    return rust_type(arena,
                     position ? group.wrappers->parameters.items[position - 1].type : group.wrappers->result);
}

/* "(texture: Handle, x: f32) -> T", with the names that `wrapper` has. */
static const char *signature_of(Arena *arena, Group group, const Wrapper *wrapper, const char *element) {
    Strings parameters = {0}, results = {0};
    if (wrapper->results.count) list_add(arena, &results, type_at(arena, group, 0, element));
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        if (binding_returns(wrapper, parameter))
            list_add(arena, &results, rust_type(arena, type_pointee(parameter->type)));
        else
            list_add(arena, &parameters,
                     format(arena, "%s: %s", parameter->name, type_at(arena, group, i + 1, element)));
    }
    return format(arena, "(%s)%s%s", join(arena, parameters, ", "), results.count ? " -> " : "",
                  results.count ? rust_tuple(arena, results) : "");
}

static const char *arguments_of(Arena *arena, const Wrapper *wrapper) {
    Strings names = {0};
    FOR_EACH(parameter, wrapper->parameters) {
        if (!binding_returns(wrapper, parameter)) list_add(arena, &names, parameter->name);
    }
    return join(arena, names, ", ");
}

static const char *opcodes_of(Arena *arena, const Wrapper *wrapper) {
    Strings opcodes = {0};
    FOR_EACH(step, wrapper->steps) {
        FOR_EACH(at, step->instructions) {
            const char *opcode = format(arena, "`%s`", c_comment(arena, (*at)->opcode));
            if (*(*at)->opcode && !strings_contain(opcodes, opcode)) list_add(arena, &opcodes, opcode);
        }
    }
    return opcodes.count ? join(arena, opcodes, ", ") : "no instruction";
}

/* The element types, each once. */
static const char *elements_of(Arena *arena, Group group, const char *quote) {
    Strings types = {0};
    for (size_t i = 0; i < group.count; i++) {
        const char *type = format(arena, "%s%s%s", quote, rust_type(arena, group.wrappers[i].element), quote);
        if (!strings_contain(types, type)) list_add(arena, &types, type);
    }
    return join(arena, types, ", ");
}

static void add_comment(Crate *crate, const Wrapper *wrapper, const char *summary) {
    Arena *arena = crate->arena;
    const char *usage = usage_text(arena, crate->catalog, wrapper, USAGE_MARKDOWN, "\n/// - ");
    text_add(
        crate->family, "\n/// %s%s%s\n///\n/// # Safety\n///\n/// %s\n", summary, *usage ? "\n///" : "",
        usage,
        wrapper->origin == ORIGIN_USER
            ? "The arguments must be valid for the instructions, as for the function in the probe file."
            : "The handle must be alive in the kernel's context, and of the shape that the function reads.");
}

static const char *attributes_of(Arena *arena, const Wrapper *wrapper) {
    /* What a probe ignores, and how it converts, is for its author to say. */
    return format(arena, "%s#[inline(always)]\n",
                  wrapper->origin == ORIGIN_USER ? "#[allow(unused_variables, clippy::all)]\n" : "");
}

static void add_plain(Crate *crate, const Wrapper *wrapper) {
    Arena *arena = crate->arena;
    Group alone = {wrapper, 1, arena_new(arena, bool, wrapper->parameters.count + 1)};
    add_comment(crate, wrapper,
                format(arena, "`%s` as %s.", wrapper_call(arena, wrapper), opcodes_of(arena, wrapper)));
    text_add(crate->family, "%spub unsafe fn %s%s {\n%s}\n", attributes_of(arena, wrapper),
             claim(arena, &crate->names, rust_name(arena, wrapper->name + strlen("tp_"))),
             signature_of(arena, alone, wrapper, NULL), body_of(crate, wrapper));
}

static void add_implementation(Crate *crate, Group group, const Wrapper *wrapper, const char *name) {
    Arena *arena = crate->arena;
    const char *method = format(arena, "%sunsafe fn call%s {\n%s}", attributes_of(arena, wrapper),
                                signature_of(arena, group, wrapper, "Self"), body_of(crate, wrapper));
    const char *needs = usage_needs(arena, wrapper);
    text_add(crate->family, "/// %s%s%s\nimpl %s for %s {\n    %s\n}\n", opcodes_of(arena, wrapper),
             needs ? ". " : "", needs ? needs : "", name, rust_type(arena, wrapper->element),
             replace_all(arena, method, "\n", "\n    "));
}

static void add_trait(Crate *crate, Group group, const char *name) {
    Arena *arena = crate->arena;
    const Wrapper *wrapper = generic_widest(group.wrappers, group.count);
    add_comment(
        crate, wrapper,
        format(arena, "`%s`, where `T` is one of: %s.", wrapper->function, elements_of(arena, group, "`")));
    text_add(crate->family, "#[inline(always)]\npub unsafe fn %s<T: %s>%s {\n    <T as %s>::call(%s)\n}\n\n",
             name, name, signature_of(arena, group, wrapper, "T"), name, arguments_of(arena, wrapper));
    text_add(
        crate->family,
        "/// The element types of [`%s()`].\n"
        "#[diagnostic::on_unimplemented(message = \"`%s` has no element type `{Self}`\", note = \"use one "
        "of %s\")]\n"
        "pub trait %s: Copy {\n    #[doc(hidden)]\n    unsafe fn call%s;\n}\n",
        name, name, elements_of(arena, group, ""), name, signature_of(arena, group, wrapper, "Self"));
}

/* char and signed char are both i8, and long and long long both i64. The second of such a pair is left out
 * if it does what the first does, and is otherwise a plain function. */
static void add_generic(Crate *crate, Group group) {
    Arena *arena = crate->arena;
    const Wrapper *first = group.wrappers;
    const char *name = format(arena, "%s%s", first->function, first->is_sparse ? "_sparse" : "");
    name = claim(arena, &crate->names, rust_name(arena, name));
    add_trait(crate, group, name);
    NameSet bodies = {0};
    for (const Wrapper *at = first; at < first + group.count; at++) {
        const char *body = body_of(crate, at);
        const char *earlier = name_set_claim(arena, &bodies, rust_type(arena, at->element), body);
        if (!earlier)
            add_implementation(crate, group, at, name);
        else if (!equal(earlier, body))
            add_plain(crate, at);
    }
}

static bool return_the_same_pointers(Group group) {
    const Wrapper *first = group.wrappers;
    for (const Wrapper *at = first; at < first + group.count; at++)
        for (size_t i = 0; i < first->parameters.count; i++)
            if (binding_returns(at, &at->parameters.items[i]) !=
                binding_returns(first, &first->parameters.items[i]))
                return false;
    return true;
}

static void add_group(Crate *crate, const Wrapper *originals, size_t count) {
    Arena *arena = crate->arena;
    Wrapper *wrappers = arena_new(arena, Wrapper, count);
    for (size_t i = 0; i < count; i++) wrappers[i] = renamed(arena, &originals[i]);
    Group group = {wrappers, count, generic_positions(arena, wrappers, count)};
    if (group.is_element && !return_the_same_pointers(group)) group.is_element = NULL;
    if (group.is_element) add_generic(crate, group);
    for (size_t i = 0; i < count && !group.is_element; i++) add_plain(crate, &wrappers[i]);
}

/* That of the first parameter that takes the enum. */
static Type enumeration_type(const Catalog *catalog, const Enumeration *enumeration) {
    FOR_EACH(wrapper, catalog->wrappers) {
        FOR_EACH(parameter, wrapper->parameters) {
            if (equal(parameter->enumeration, enumeration->name)) return parameter->type;
        }
    }
    Type type;
    type_parse("int", &type);
    return type;
}

static void add_constants(Crate *crate, Text *text) {
    Arena *arena = crate->arena;
    FOR_EACH(enumeration, crate->catalog->enumerations) {
        Catalog one = *crate->catalog;
        one.enumerations.items = enumeration;
        one.enumerations.count = 1;
        Type type = enumeration_type(crate->catalog, enumeration);
        Enumeration constants = binding_constants(arena, &one, rust_reserved);
        FOR_EACH(at, constants.values) {
            text_add(text, "\n/// A value of `%s`.\npub const %s: %s = %s;",
                     c_comment(arena, enumeration->name), claim(arena, &crate->names, at->name),
                     rust_type(arena, type), rust_number(arena, type, at->value));
        }
    }
}

static void write_family(Crate *crate, const char *family) {
    const Catalog *catalog = crate->catalog;
    text_add(crate->family, "#[allow(unused_imports)]\nuse crate::{instructions, Handle};\n");
    for (size_t next = 0, count; next < catalog->wrappers.count; next += count) {
        const Wrapper *first = &catalog->wrappers.items[next];
        count = catalog_group_size(catalog, first);
        if (equal(first->family, family)) add_group(crate, first, count);
    }
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Arena *arena = outputs->arena;
    text_add(output_open(outputs, CRATE "Cargo.toml"), "%s", manifest);
    Text *top = output_open(outputs, CRATE "src/lib.rs");
    Crate crate = {arena, catalog, .instructions = output_open(outputs, CRATE "src/instructions.rs")};
    text_add(crate.instructions, "//! A function for each inline asm.\n");
    text_add(top, "%s", opening);
    add_constants(&crate, top);
    Strings families = catalog_families(arena, catalog);
    Text modules = {.arena = arena};
    text_add(top, "\n\n");
    FOR_EACH(family, families) {
        const char *module = rust_name(arena, *family);
        crate.family = output_open(outputs, CRATE "src/families/%s.rs", module);
        write_family(&crate, *family);
        text_add(&modules, "    pub mod %s;\n", module);
        text_add(top, "pub use families::%s::*;\n", module);
    }
    text_add(top, "\nmod families {\n%s}\n", text_string(&modules));
    if (crate.asks_arch) text_add(top, "%s", cuda_arch);
    return true;
}

const Output output_rust = {.name = "rust", .folder = CRATE, .emit = emit};
