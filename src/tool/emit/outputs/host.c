/* host.h, and the headers under host/ that it includes: the wrappers again, for the CPU.
 *
 * Where device.h has an inline asm, host.h fills in a tp_cpu_call (runtime's cpu.h) and hands it to the
 * software texture unit. All around that, the conversions of arguments and results, is the catalog's and so
 * the same on both sides. A wrapper with any other asm is only declared, and a call of it does not compile.
 */
#include "catalog/value.h"
#include "emit/c_syntax.h"
#include "emit/c_wrapper.h"
#include "emit/emit.h"
#include "emit/usage.h"
#include "ptx/template.h"

#include <ctype.h>
#include <string.h>

/* What the software unit knows of each operation. Words stand between spaces. */
static const struct {
    const char *operation;
    const char *flags;   /* modifiers that are a TP_CPU_ flag of the same name */
    const char *ignored; /* those that make no difference to the bits */
} vocabulary[] = {
    {"tex", " level grad f16 f16x2 ", " base v2 v4 f32 s32 u32 "},
    {"tld4", " r g b a ", " v4 f32 s32 u32 "},
    {"txq", " level width height depth ", " b32 "},
    {"suq", " width height depth ", " b32 "},
    {"suld", " v2 v4 b8 b16 b32 b64 trap clamp zero ", " b ca cg cs cv "},
    {"sust", " p v2 v4 b8 b16 b32 b64 trap clamp zero ", " b wb cg cs wt "},
    {"sured", " add min max and or b32 trap clamp zero ", " b "},
};

static const char *flag(Arena *arena, const char *word) {
    char *name = format(arena, "TP_CPU_%s", word);
    for (char *at = name; *at; at++) *at = (char)toupper((unsigned char)*at);
    return name;
}

/* False if the unit does not know the modifier. */
static bool add_flags(Arena *arena, const PtxInstruction *ptx, const char *modifier, Strings *flags) {
    const char *operation = ptx->operation->name, *word = format(arena, " %s ", modifier);
    if (equal(operation, "sured") && strstr(" s32 u32 s64 u64 ", word)) {
        list_add(arena, flags, flag(arena, format(arena, "b%s", modifier + 1)));
        if (modifier[0] == 's') list_add(arena, flags, flag(arena, "signed"));
        return true;
    }
    for (size_t i = 0; i < COUNT(vocabulary); i++) {
        if (!equal(vocabulary[i].operation, operation)) continue;
        if (strstr(vocabulary[i].ignored, word)) return true;
        bool is_geometry =
            ptx->geometry && !ptx->geometry->multisample && equal(modifier, ptx->geometry->name);
        if (!is_geometry && !strstr(vocabulary[i].flags, word)) return false;
        list_add(arena, flags, flag(arena, modifier));
        return true;
    }
    return false;
}

static bool fetches_by_index(const PtxInstruction *ptx) {
    return equal(ptx->operation->name, "tex") && ends_with(ptx->opcode, ".s32");
}

/* The unit knows each modifier, but not what a GPU makes of these together. No wrapper of ours has them. */
static bool is_unmeasured(const PtxInstruction *ptx) {
    const PtxGeometry *geometry = ptx->geometry;
    bool has_offset = ptx->operands[PTX_OFFSET].count;
    if (!fetches_by_index(ptx)) return has_offset && geometry->cube;
    bool reads_buffer = geometry->dimensions == 1 && !geometry->layered;
    return has_offset || geometry->cube || strstr(ptx->opcode, ".grad.") ||
           (reads_buffer && ptx->operands[PTX_LEVEL].count);
}

/* "TP_CPU_TEX | TP_CPU_LEVEL | TP_CPU_2D"; NULL for an instruction that the unit does not have. */
static const char *form_of(Arena *arena, const PtxInstruction *ptx) {
    if (ptx->operands[PTX_SAMPLER].count || ptx->operands[PTX_COMPARE].count || is_unmeasured(ptx))
        return NULL;
    Strings modifiers = split(arena, ptx->opcode, "."), flags = {0};
    list_add(arena, &flags, flag(arena, ptx->operation->name));
    for (size_t i = 1; i < modifiers.count; i++)
        if (!add_flags(arena, ptx, modifiers.items[i], &flags)) return NULL;
    if (fetches_by_index(ptx)) list_add(arena, &flags, flag(arena, "integer"));
    return join(arena, flags, " | ");
}

/* One step of a wrapper, while it is being written. */
typedef struct {
    Text *text;
    const Wrapper *wrapper;
    const Step *step;
    PtxInstruction ptx; /* of the first case; the others have the same operands */
    const char *outputs, *call;
    unsigned first_output;
} Writer;

static bool same_operands(Arena *arena, const PtxInstruction *first, PtxInstruction other) {
    other.opcode = first->opcode;
    return first->geometry == other.geometry && equal(ptx_print(arena, first), ptx_print(arena, &other));
}

/* The step's form, which may depend on the selector. */
static const char *choose_form(const Catalog *catalog, Writer *writer) {
    Arena *arena = writer->text->arena;
    const Wrapper *wrapper = writer->wrapper;
    Text choice = {.arena = arena};
    for (size_t i = 0, count = writer->step->instructions.count; i < count; i++) {
        PtxInstruction ptx;
        if (!instruction_parse(arena, writer->step->instructions.items[i], &ptx)) return NULL;
        if (i == 0) writer->ptx = ptx;
        const char *form = form_of(arena, &ptx);
        if (!form || !same_operands(arena, &writer->ptx, ptx)) return NULL;
        if (count > 1) text_add(&choice, "\n        ");
        if (i + 1 < count) {
            const Parameter *selector = &wrapper->parameters.items[wrapper->selector];
            text_add(&choice, "%s == %s ? %s :", selector->name,
                     c_argument(arena, catalog, selector, wrapper->cases.items[i]), form);
        } else {
            text_add(&choice, count > 1 ? "%s" : " %s", form);
        }
    }
    return choice.bytes;
}

/* Stores the bits of an operand in a field of the call. False if it is no input of the asm, but a register or
 * a number that the asm's own text names. */
static bool add_operand(const Writer *writer, const char *field, const char *operand) {
    int index = template_operand(operand) - (int)strlen(writer->outputs);
    if (index < 0 || (size_t)index >= writer->step->inputs.count) return false;
    Value value = writer->step->inputs.items[index];
    const MachineInfo *machine = &machines[value_machine(&value)];
    if (machine->is_float &&
        !value_convert(&value, CONVERT_BITCAST, machine->bits == 64 ? MACHINE_I64 : MACHINE_I32))
        return false;
    text_add(writer->text, "    %s.%s = %s;\n", writer->call, field,
             c_value(writer->text->arena, writer->wrapper, &value, machines[value_machine(&value)].c_name));
    return true;
}

static bool add_operands(const Writer *writer) {
    const PtxGeometry *geometry = writer->ptx.geometry;
    for (PtxRole role = PTX_HANDLE; role < PTX_ROLE_COUNT; role++) {
        const PtxOperand *operand = &writer->ptx.operands[role];
        size_t first = role == PTX_COORDINATES && operand->count && geometry->layered;
        if (first && !add_operand(writer, "layer", operand->items[0])) return false;
        bool is_scalar = role == PTX_HANDLE || role == PTX_LEVEL;
        for (size_t i = 0; first + i < operand->count; i++) {
            if (!is_scalar && role != PTX_VALUE && i >= geometry->dimensions) break; /* padding */
            const char *name = ptx_role_name(role);
            if (!add_operand(writer, is_scalar ? name : format(writer->text->arena, "%s[%zu]", name, i),
                             operand->items[first + i]))
                return false;
        }
    }
    return true;
}

/* The bits of an output. Every texel of a CPU texture is resident. */
static const char *output_bits(const Writer *writer, unsigned output) {
    const PtxOperand *results = &writer->ptx.operands[PTX_RESULT],
                     *resident = &writer->ptx.operands[PTX_RESIDENT];
    for (size_t i = 0; i < results->count; i++)
        if (template_operand(results->items[i]) == (int)output)
            return format(writer->text->arena, "%s.result[%zu]", writer->call, i);
    return resident->count && template_operand(resident->items[0]) == (int)output ? "1" : NULL;
}

static bool add_outputs(const Writer *writer) {
    for (unsigned i = 0; writer->outputs[i]; i++) {
        const MachineInfo *machine = &machines[machine_of_constraint(writer->outputs[i])];
        const char *bits = output_bits(writer, i), *type = machine->c_name;
        if (!bits) return false;
        text_add(writer->text, "    TP_UNUSED %s r%u = ", type, writer->first_output + i);
        if (machine->is_float)
            text_add(writer->text, "tp_bits_to_%s(%s%s);\n", type, machine->bits == 32 ? "(unsigned)" : "",
                     bits);
        else
            text_add(writer->text, "(%s)%s;\n", type, bits);
    }
    return true;
}

static bool add_step(const Catalog *catalog, Writer *writer) {
    const char *form = choose_form(catalog, writer);
    if (!form) return false;
    text_add(writer->text, "    tp_cpu_call %s = tp_cpu_begin(__func__,%s);\n", writer->call, form);
    if (!add_operands(writer)) return false;
    text_add(writer->text, "    tp_cpu_execute(&%s);\n", writer->call);
    return add_outputs(writer);
}

/* NULL if the software unit cannot run the wrapper. Of one that differs between GPUs, this is the newest. */
static const char *body_of(Arena *arena, const Catalog *catalog, const Wrapper *wrapper) {
    Text body = {.arena = arena};
    FOR_EACH(parameter, wrapper->parameters) {
        if (wrapper->origin == ORIGIN_USER && !wrapper_reads(wrapper, parameter))
            text_add(&body, "    (void)%s;\n", parameter->name);
    }
    Writer writer = {.text = &body, .wrapper = wrapper};
    FOR_EACH(step, wrapper->steps) {
        writer.step = step;
        writer.outputs = step_instruction(step)->outputs;
        writer.call = format(arena, "tp_call%td", step - wrapper->steps.items);
        if (!add_step(catalog, &writer)) return NULL;
        writer.first_output += (unsigned)strlen(writer.outputs);
    }
    c_add_results(&body, wrapper);
    return text_string(&body);
}

static void write_family(const Catalog *catalog, const char *family, Text *text) {
    Arena *arena = text->arena;
    text_add(text, "#define TEXPROBE_FAMILY_%s_H /* in place of device/%s.h */\n", family, family);
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!equal(wrapper->family, family)) continue;
        const char *body = body_of(arena, catalog, wrapper), *signature = c_signature(arena, wrapper);
        text_add(text, "\n/* %s%s */", wrapper_call(arena, wrapper),
                 usage_text(arena, catalog, wrapper, USAGE_C, "\n * "));
        if (body)
            text_add(text, "\nTP_INLINE %s {\n%s}\n", signature, body);
        else
            text_add(text, "\nTP_GPU_ONLY %s;\n", signature);
    }
}

static const char opening[] = "/* The wrappers of device.h for the CPU, where they read textures that were "
                              "made with on_cpu. Under nvcc or\n"
                              " * clang's CUDA they work on both sides. Link libtexprobe. */\n"
                              "#ifndef TEXPROBE_HOST_H\n"
                              "#ifdef TEXPROBE_DEVICE_BASE_H\n"
                              "#error \"Include <texprobe/host.h> before any other header that brings the "
                              "wrappers: it takes their place.\"\n"
                              "#endif\n"
                              "#define TEXPROBE_HOST_H\n\n"
                              "#ifdef __CUDA_ARCH__\n"
                              "#include \"device.h\"\n"
                              "#else\n"
                              "#define TEXPROBE_DEVICE_H\n\n"
                              "/* CUDA's own float4 and the like, if a later header might bring them. */\n"
                              "#ifdef __has_include\n"
                              "#if __has_include(<vector_types.h>)\n"
                              "#include <vector_types.h>\n"
                              "#endif\n"
                              "#endif\n\n"
                              "#include \"device/base.h\"\n"
                              "#include <texprobe/cpu.h>\n\n"
                              "/* Forcing a wrapper inline gains nothing here, and slows the compiler. */\n"
                              "#if !defined(__NVCC__) && !defined(__CUDA__)\n"
                              "#undef TP_INLINE\n"
                              "#define TP_INLINE static __attribute__((unused)) __inline__\n"
                              "#endif\n\n"
                              "#define TP_UNUSED __attribute__((unused))\n"
                              "#define TP_GPU_ONLY \\\n"
                              "    TP_DEVICE __attribute__((error(\"this wrapper has asm that the software "
                              "texture unit cannot run\")))\n\n";

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "include/texprobe/host.h");
    text_add(text, "%s", opening);
    Strings families = catalog_families(outputs->arena, catalog);
    FOR_EACH(family, families) {
        text_add(text, "#include \"host/%s.h\"\n", *family);
        write_family(catalog, *family, output_open(outputs, "include/texprobe/host/%s.h", *family));
    }
    text_add(text, "\n#undef TP_UNUSED\n#undef TP_GPU_ONLY\n#endif\n#endif\n");
    return true;
}

const Output output_host = {
    .name = "host", .folder = "include/texprobe/host/", .needs = &output_c, .emit = emit};
