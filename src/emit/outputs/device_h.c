/* device.h, and the headers under device/ that it includes: base.h, and one for each family. */
#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/emit.h"

#include <inttypes.h>
#include <string.h>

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

static void write_base(const Catalog *catalog, Text *text) {
    text_add(text, "/* The types, constants and macros that every family's header needs. */\n"
                   "#ifndef TEXPROBE_DEVICE_BASE_H\n"
                   "#define TEXPROBE_DEVICE_BASE_H\n\n"
                   "#if defined(__NVCC__) || defined(__CUDACC_RTC__)\n"
                   "#define TP_DEVICE __device__\n"
                   "#define TP_INLINE static __device__ __forceinline__\n"
                   "#elif defined(__CUDA__)\n"
                   "#define TP_DEVICE __attribute__((device))\n"
                   "#define TP_INLINE static __attribute__((device, always_inline, unused)) __inline__\n"
                   "#else\n"
                   "#define TP_DEVICE\n"
                   "#define TP_INLINE static __attribute__((always_inline, unused)) __inline__\n"
                   "#endif\n\n"
                   "/* The host pass of a CUDA file only has to check the calls, which is quicker without "
                   "the bodies. */\n"
                   "#if (defined(__NVCC__) || defined(__CUDA__)) && !defined(__CUDA_ARCH__)\n"
                   "#define TP_HOST_PASS 1\n"
                   "#else\n"
                   "#define TP_HOST_PASS 0\n"
                   "#endif\n\n"
                   "/* A cudaTextureObject_t or a cudaSurfaceObject_t. */\n"
                   "typedef unsigned long long tp_handle;\n"
                   "#ifdef __cplusplus\n"
                   "typedef bool tp_bool;\n"
                   "#else\n"
                   "typedef _Bool tp_bool;\n"
                   "#endif\n\n");
    FOR_EACH(enumeration, catalog->enumerations) {
        text_add(text, "/* The values of %s. */\n", enumeration->name);
        FOR_EACH(at, enumeration->values) {
            text_add(text, "#define %s (%" PRId64 ")\n", c_enumerator(text->arena, at->name), at->value);
        }
        text_add(text, "\n");
    }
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
    add_bitcast(text, "tp_bits_to_float", MACHINE_I32, MACHINE_F32);
    add_bitcast(text, "tp_float_to_bits", MACHINE_F32, MACHINE_I32);
    add_bitcast(text, "tp_bits_to_double", MACHINE_I64, MACHINE_F64);
    add_bitcast(text, "tp_double_to_bits", MACHINE_F64, MACHINE_I64);
    text_add(text, "#endif\n");
}

/* "tld4.{r,g,b,a}.2d.v4.f32.f32" for names that differ in one part. */
static const char *abbreviate(Arena *arena, Strings names) {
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

static void add_comment(Text *text, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    Strings steps = {0};
    FOR_EACH(step, wrapper->steps) {
        Strings opcodes = {0}, intrinsics = {0};
        FOR_EACH(at, step->instructions) {
            list_add(arena, &opcodes, (*at)->opcode);
            if ((*at)->intrinsic) list_add(arena, &intrinsics, (*at)->intrinsic);
        }
        list_add(arena, &steps,
                 format(arena, "%s, %s", abbreviate(arena, opcodes),
                        intrinsics.count ? abbreviate(arena, intrinsics) : "no intrinsic"));
    }
    text_add(text, "/* %s: %s */\n", wrapper_call(arena, wrapper),
             c_comment(arena, join(arena, steps, "; ")));
}

static void add_asm(Text *text, const Wrapper *wrapper, const Step *step, const Instruction *instruction,
                    unsigned first_output, int indent) {
    text_add(text, "%*s__asm__%s(", indent, "", instruction->is_volatile ? " volatile" : "");
    text_add_literal(text, instruction->template);
    text_add(text, "\n%*s:", indent + 8, "");
    for (unsigned i = 0; instruction->outputs[i]; i++)
        text_add(text, "%s \"=%c\"(r%u)", i ? "," : "", instruction->outputs[i], first_output + i);
    text_add(text, " :");
    for (size_t i = 0; i < step->inputs.count; i++) {
        const Value *input = &step->inputs.items[i];
        bool is_number = instruction->inputs[i] == 'n' && !machines[input->machine].is_float;
        text_add(text, "%s \"%c\"(%s)", i ? "," : "", instruction->inputs[i],
                 is_number ? format(text->arena, "%" PRId64, value_signed(input))
                           : c_value(text->arena, wrapper, input, NULL));
    }
    text_add(text, "%s);\n", instruction->clobbers_memory ? " : \"memory\"" : "");
}

static void add_step(Text *text, const Catalog *catalog, const Wrapper *wrapper, const Step *step,
                     unsigned first_output) {
    const char *outputs = step->instructions.items[0]->outputs;
    for (unsigned i = 0; outputs[i]; i++) {
        if (i == 0 || outputs[i] != outputs[i - 1])
            text_add(text, "    %s", machines[machine_of_constraint(outputs[i])].c_name);
        text_add(text, " r%u%s", first_output + i, outputs[i + 1] == outputs[i] ? "," : ";\n");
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

static bool uses(Values values, unsigned parameter) {
    FOR_EACH(value, values) {
        if (value->source == SOURCE_PARAMETER && value->index == parameter) return true;
    }
    return false;
}

static bool is_used(const Wrapper *wrapper, unsigned index) {
    bool used = uses(wrapper->results, index) || wrapper->parameters.items[index].stores.count ||
                ((int)index == wrapper->selector && wrapper->cases.count > 1);
    FOR_EACH(step, wrapper->steps) used |= uses(step->inputs, index);
    FOR_EACH(parameter, wrapper->parameters) used |= uses(parameter->stores, index);
    return used;
}

static void add_wrapper(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    add_comment(text, wrapper);
    text_add(text, "TP_INLINE %s {\n", c_signature(arena, wrapper));
    for (unsigned i = 0; i < wrapper->parameters.count; i++)
        if (!is_used(wrapper, i)) text_add(text, "    (void)%s;\n", wrapper->parameters.items[i].name);
    unsigned output_count = 0;
    FOR_EACH(step, wrapper->steps) {
        add_step(text, catalog, wrapper, step, output_count);
        output_count += (unsigned)strlen(step->instructions.items[0]->outputs);
    }
    FOR_EACH(parameter, wrapper->parameters) {
        Type pointee = type_pointee(parameter->type);
        const char *target = format(arena, pointee.lanes ? "(*%s)" : "*%s", parameter->name);
        for (unsigned i = 0; i < parameter->stores.count; i++)
            text_add(text, "    %s = %s;\n", type_field_of(arena, pointee, target, i),
                     c_value(arena, wrapper, &parameter->stores.items[i], type_field_c_name(arena, pointee)));
    }
    Strings fields = {0};
    FOR_EACH(value, wrapper->results) {
        list_add(arena, &fields, c_value(arena, wrapper, value, type_field_c_name(arena, wrapper->result)));
    }
    if (wrapper->result.lanes && !wrapper->result.is_pointer)
        text_add(text, "    %s result = {%s};\n    return result;\n", type_c_name(arena, wrapper->result),
                 join(arena, fields, ", "));
    else if (fields.count)
        text_add(text, "    return %s;\n", fields.items[0]);
    text_add(text, "}\n");
}

/* Ends the guard for one min_arch and starts the guard for the next. */
static void change_arch(Text *text, int from, int to) {
    if (from && from != to) text_add(text, "#endif\n");
    if (to && from != to) text_add(text, "\n#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= %d0", to);
}

static void write_family(const Catalog *catalog, const char *family, Text *text) {
    Text bodies = {.arena = text->arena};
    text_add(text,
             "#ifndef TEXPROBE_DEVICE_%s_H\n#define TEXPROBE_DEVICE_%s_H\n\n#include \"base.h\"\n\n#if "
             "TP_HOST_PASS\n",
             family, family);
    int arch = 0;
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!equal(wrapper->family, family)) continue;
        text_add(text, "TP_DEVICE %s;\n", c_signature(text->arena, wrapper));
        change_arch(&bodies, arch, wrapper->min_arch);
        arch = wrapper->min_arch;
        text_add(&bodies, "\n");
        add_wrapper(&bodies, catalog, wrapper);
    }
    change_arch(&bodies, arch, 0);
    text_add(
        text,
        "#else\n\n"
        "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n"
        "#pragma nv_diagnostic push\n"
        "#pragma nv_diag_suppress 177, 550 /* unused wrappers, and results that a type has no field for */\n"
        "#endif\n"
        "%s\n"
        "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n"
        "#pragma nv_diagnostic pop\n"
        "#endif\n\n"
        "#endif\n#endif\n",
        bodies.bytes);
}

bool emit_device_h(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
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
    write_base(catalog, output_open(outputs, "include/texprobe/device/base.h"));
    Strings families = catalog_families(outputs->arena, catalog);
    FOR_EACH(family, families) {
        text_add(text, "#include \"device/%s.h\"\n", *family);
        write_family(catalog, *family, output_open(outputs, "include/texprobe/device/%s.h", *family));
    }
    text_add(text, "\n#endif\n");
    return true;
}
