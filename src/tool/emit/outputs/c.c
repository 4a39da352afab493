/* device.h, and the headers under device/ that it includes: base.h, and those of each family. */
#include "emit/c_syntax.h"
#include "emit/c_wrapper.h"
#include "emit/emit.h"
#include "emit/generic.h"
#include "emit/usage.h"

#include <inttypes.h>

static void add_bitcast(Text *text, const char *name, Machine from, Machine to) {
    text_add(text,
             "TP_INLINE %s %s(%s value) {\n"
             "    union { %s from; %s to; } both;\n"
             "    both.from = value;\n"
             "    return both.to;\n"
             "}\n\n",
             machines[to].c_name, name, machines[from].c_name, machines[from].c_name, machines[to].c_name);
}

static void add_vector(Text *text, Strings *declared, Type type) {
    type = type_pointee(type);
    const char *name = type_name(text->arena, type);
    if (!type.lanes || strings_contain(*declared, name)) return;
    list_add(text->arena, declared, name);
    unsigned alignment = machines[type.scalar->machine].bits / 8 * (type.lanes == 3 ? 1 : type.lanes);
    text_add(text, "typedef struct __attribute__((aligned(%u))) %s { %s %.*s; } %s;\n",
             alignment > 16 ? 16 : alignment, name, type_field_c_name(text->arena, type),
             (int)type.lanes * 3 - 2, "x, y, z, w", name);
}

/* Under CUDA a class such as __half is the toolkit's, and elsewhere a struct of its bits. */
static void add_class(Text *text, Strings *declared, const Scalar *scalar) {
    if (scalar->kind != SCALAR_BITS || strings_contain(*declared, scalar->name)) return;
    list_add(text->arena, declared, scalar->name);
    const char *type = scalar->c_name, *bits = machines[scalar->machine].c_name;
    text_add(text,
             "#ifdef __CUDACC__\n#include <cuda_%s.h>\n#else\ntypedef struct %s { %s bits; } %s;\n#endif\n",
             starts_with(scalar->name, "half") ? "fp16" : "bf16", type, bits, type);
    for (int is_to_bits = 0; is_to_bits < 2; is_to_bits++) {
        const char *to = is_to_bits ? bits : type;
        text_add(text,
                 is_to_bits ? "TP_INLINE %s tp_%s_to_bits(%s value) {\n"
                            : "TP_INLINE %s tp_bits_to_%s(%s value) {\n",
                 to, scalar->name, is_to_bits ? type : bits);
        text_add(text,
                 "    %s same;\n#ifdef __CUDACC__\n    memcpy((void *)&same, &value, sizeof same);\n#else\n"
                 "    %s;\n#endif\n    return same;\n}\n\n",
                 to, is_to_bits ? "same = value.bits" : "same.bits = value");
    }
}

/* The toolkit's values are macros, which compare with its own enumerators without a warning. A user's are
 * enumerators if they fit, because a macro would silently replace a name of runtime.h such as
 * TP_FILTER_LINEAR. */
static void add_enumeration(Text *text, const Enumeration *enumeration) {
    text_add(text, "/* The values of %s. */\n", enumeration->name);
    FOR_EACH(at, enumeration->values) {
        bool is_macro = starts_with(at->name, "cuda") || at->value < INT32_MIN || at->value > INT32_MAX;
        text_add(text, is_macro ? "#define %s (%" PRId64 ")\n" : "enum { %s = %" PRId64 " };\n",
                 c_enumerator(text->arena, at->name), at->value);
    }
    text_add(text, "\n");
}

static void write_base(const Catalog *catalog, const Converters *converters, Text *text) {
    text_add(text, "/* The types, constants and macros that every family's header needs. */\n"
                   "#ifndef TEXPROBE_DEVICE_BASE_H\n"
                   "#define TEXPROBE_DEVICE_BASE_H\n\n"
                   "/* Under CUDA a wrapper is not static, so that a kernel with one as its template "
                   "argument has the same\n"
                   " * name in both passes. The attributes are spelled out where they can be, which compiles "
                   "sooner. */\n"
                   "#if defined(TEXPROBE_HOST_H) && (defined(__CUDA__) || defined(__NVCC__))\n"
                   "#define TP_DEVICE __attribute__((host, device))\n"
                   "#define TP_INLINE __attribute__((host, device, always_inline)) inline\n"
                   "#elif defined(__CUDA__) || (defined(__NVCC__) && defined(__GNUC__))\n"
                   "#define TP_DEVICE __attribute__((device))\n"
                   "#define TP_INLINE __attribute__((device, always_inline)) inline\n"
                   "#elif defined(__NVCC__) || defined(__CUDACC_RTC__)\n"
                   "#define TP_DEVICE __device__\n"
                   "#define TP_INLINE __device__ __forceinline__\n"
                   "#else\n"
                   "#define TP_DEVICE\n"
                   "#define TP_INLINE static __attribute__((always_inline, unused)) __inline__\n"
                   "#endif\n\n"
                   "/* The host pass of a CUDA file only has to check the calls, which is quicker without "
                   "the bodies. */\n"
                   "#if (defined(__NVCC__) || defined(__CUDA__)) && !defined(__CUDA_ARCH__) && "
                   "!defined(TEXPROBE_HOST_H)\n"
                   "#define TP_HOST_PASS 1\n"
                   "#else\n"
                   "#define TP_HOST_PASS 0\n"
                   "#endif\n\n"
                   "/* A cudaTextureObject_t or a cudaSurfaceObject_t. */\n"
                   "typedef unsigned long long tp_handle;\n"
                   "#ifdef __cplusplus\n"
                   "typedef bool tp_bool;\n"
                   "#define TP_ASM asm /* NVRTC has only this spelling, and strict C only the other */\n"
                   "#else\n"
                   "typedef _Bool tp_bool;\n"
                   "#define TP_ASM __asm__\n"
                   "#endif\n\n");
    FOR_EACH(enumeration, catalog->enumerations) add_enumeration(text, enumeration);
    text_add(
        text,
        "/* CUDA's vector types, where neither the compiler nor an earlier header has declared them. */\n"
        "#if !defined(__VECTOR_TYPES_H__) && !defined(__CUDACC_RTC__)\n");
    Strings declared = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        add_vector(text, &declared, wrapper->result);
        FOR_EACH(parameter, wrapper->parameters) add_vector(text, &declared, parameter->type);
    }
    text_add(text, "#endif\n\n");
    FOR_EACH(wrapper, catalog->wrappers) {
        add_class(text, &declared, wrapper->result.scalar);
        FOR_EACH(parameter, wrapper->parameters) add_class(text, &declared, parameter->type.scalar);
    }
    add_bitcast(text, "tp_bits_to_float", MACHINE_I32, MACHINE_F32);
    add_bitcast(text, "tp_float_to_bits", MACHINE_F32, MACHINE_I32);
    add_bitcast(text, "tp_bits_to_double", MACHINE_I64, MACHINE_F64);
    add_bitcast(text, "tp_double_to_bits", MACHINE_F64, MACHINE_I64);
    text_add(text, "#if !TP_HOST_PASS\n\n%s#endif\n#endif\n", text_string(&converters->definitions));
}

/* Ends the guard that is open and starts the next, unless they are the same. NULL is no guard. */
static void change_guard(Text *text, const char **open, const char *next) {
    if (equal(*open, next)) return;
    if (*open) text_add(text, "#endif\n");
    if (next) text_add(text, "\n#if %s", next);
    *open = next;
}

/* Those with asm of their own come first, as the others call them. */
static void add_group(Text *text, const Catalog *catalog, const Wrapper *group, size_t count,
                      const char **guard, Converters *converters) {
    const SiblingCall *calls = sibling_calls(text->arena, group, count);
    for (size_t turn = 0; turn < 2 * count; turn++) {
        size_t i = turn % count;
        if ((calls[i].sibling != NULL) != (turn >= count)) continue;
        change_guard(text, guard, c_arch_condition(text->arena, &group[i]));
        text_add(text, "\n");
        c_add_wrapper(text, catalog, &group[i], &calls[i], converters);
    }
}

/* Names for the parameters would add a fifth to what the host pass pays. */
static void add_declaration(Text *text, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    Strings types = {0};
    FOR_EACH(parameter, wrapper->parameters) list_add(arena, &types, type_c_name(arena, parameter->type));
    text_add(text, "TP_DEVICE %s(%s);\n",
             c_declaration(arena, type_c_name(arena, wrapper->result), wrapper->name),
             join(arena, types, ", "));
}

/* One for all the element types, for the same reason. */
static void add_declarations_comment(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    text_add(text, "\n/* %s(%s)%s */\n", wrapper->function, c_arguments(text->arena, wrapper),
             usage_text(text->arena, catalog, wrapper, USAGE_C, "\n * "));
}

/* Each pass has a file of its own, because even lines that are skipped cost the preprocessor time. */
static void write_family(const Catalog *catalog, const char *family, Outputs *outputs,
                         Converters *converters) {
    text_add(output_open(outputs, "include/texprobe/device/%s.h", family),
             "#ifndef TEXPROBE_FAMILY_%s_H\n#define TEXPROBE_FAMILY_%s_H\n\n#include \"base.h\"\n\n"
             "#if TP_HOST_PASS\n#include \"declarations/%s.h\"\n#else\n#include "
             "\"wrappers/%s.h\"\n#endif\n\n#endif\n",
             family, family, family, family);
    Text *declarations = output_open(outputs, "include/texprobe/device/declarations/%s.h", family);
    Text *bodies = output_open(outputs, "include/texprobe/device/wrappers/%s.h", family);
    text_add(bodies, "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n"
                     "#pragma nv_diagnostic push\n"
                     "#pragma nv_diag_suppress 550 /* results that a type has no field for */\n"
                     "#endif\n");
    const char *guard = NULL;
    for (size_t next = 0, count; next < catalog->wrappers.count; next += count) {
        const Wrapper *group = &catalog->wrappers.items[next];
        count = catalog_group_size(catalog, group);
        if (!equal(group->family, family)) continue;
        add_declarations_comment(declarations, catalog, generic_widest(group, count));
        for (size_t i = 0; i < count; i++) add_declaration(declarations, &group[i]);
        add_group(bodies, catalog, group, count, &guard, converters);
    }
    change_guard(bodies, &guard, NULL);
    text_add(bodies, "\n#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n#pragma nv_diagnostic pop\n#endif\n");
}

/* base.h has each enumerator once, and no wrapper. Any other use of those names there is its own. */
static bool check_names(const Catalog *catalog, const Text *base, Error *error) {
    Arena *arena = base->arena;
    Strings words = split(arena, base->bytes, " \n!(),.;"), names = {0}, taken = {0};
    FOR_EACH(word, words) {
        if (!starts_with(*word, "tp_") && !starts_with(*word, "TP_")) continue;
        Strings *list = strings_contain(names, *word) ? &taken : &names;
        if (!strings_contain(*list, *word)) list_add(arena, list, *word);
    }
    FOR_EACH(wrapper, catalog->wrappers) {
        if (wrapper->origin == ORIGIN_USER && strings_contain(names, wrapper->name))
            return fail(error, "device.h has a %s of its own. Rename that function in the probe file.",
                        wrapper->name);
    }
    FOR_EACH(enumeration, catalog->enumerations) {
        FOR_EACH(at, enumeration->values) {
            if (strings_contain(taken, c_enumerator(arena, at->name)))
                return fail(error,
                            "device.h has a %s of its own. Rename the value %s of %s in the probe file.",
                            c_enumerator(arena, at->name), at->name, enumeration->name);
        }
    }
    return true;
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    Text *text = output_open(outputs, "include/texprobe/device.h");
    text_add(
        text,
        "/* CUDA's texture and surface calls as inline PTX, for nvcc, clang, NVRTC and plain C for nvptx64.\n"
        " * Each header below also works alone, and compiles sooner than all of them. */\n"
        "#ifndef TEXPROBE_DEVICE_H\n#define TEXPROBE_DEVICE_H\n\n");
    FOR_EACH(at, catalog->unlowered) {
        text_add(text, "/* No wrapper for %s: %s */\n", c_comment(outputs->arena, at->call),
                 c_comment(outputs->arena, at->reason));
    }
    Converters converters = {.definitions = {.arena = outputs->arena}};
    Strings families = catalog_families(outputs->arena, catalog);
    FOR_EACH(family, families) {
        text_add(text, "#include \"device/%s.h\"\n", *family);
        write_family(catalog, *family, outputs, &converters);
    }
    text_add(text, "\n#endif\n");
    Text *base = output_open(outputs, "include/texprobe/device/base.h");
    write_base(catalog, &converters, base);
    return check_names(catalog, base, error);
}

const Output output_c = {.name = "c", .folder = "include/texprobe/device/", .emit = emit};
