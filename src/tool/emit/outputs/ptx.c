/* bindings/ptx/FAMILY.ptx: modules of .func definitions. They are .weak, so that ptxas drops the ones that no
 * kernel calls and a linker can still find them.
 *
 * A module has one .target, and all of it must suit that. So a family has a module for each GPU from which on
 * its functions are other ones: FAMILY.ptx is the one for sm_75, and the rest are FAMILY.sm_90.ptx and so on.
 *
 * PTX has no register narrower than 16 bits. A byte or an i1 lives in one of those, and the bits above it
 * are undefined until a conversion or a result needs them. */
#include "catalog/arch.h"
#include "catalog/value.h"
#include "emit/emit.h"
#include "emit/llvm_asm.h"
#include "emit/routine.h"
#include "emit/usage.h"
#include "ptx/template.h"

#include <string.h>

enum { USUAL_ARCH = 75 }; /* the oldest GPU that every toolkit compiles for */

typedef struct {
    Text *text;
    Arena *arena;
    const Wrapper *routine;
    const char *prefix; /* of every register */
    Strings returned;   /* the registers of the first outputs, if those are the result itself */
    unsigned registers; /* the next free number; outputs have the first */
    unsigned copies;    /* of asm so far */
} Body;

static unsigned register_bits(Machine machine) {
    return machines[machine].bits < 16 ? 16 : machines[machine].bits;
}

static const char *register_type(Arena *arena, Machine machine) {
    return format(arena, ".%c%u", machines[machine].is_float ? 'f' : 'b', register_bits(machine));
}

static const char *declare(Body *body, const char *type) {
    const char *name = format(body->arena, "%sr%u", body->prefix, body->registers++);
    text_add(body->text, "    .reg %s %s;\n", type, name);
    return name;
}

static const char *output_register(const Body *body, unsigned output) {
    if (output < body->returned.count) return body->returned.items[output];
    return format(body->arena, "%sr%u", body->prefix, output);
}

/* Writes `opcode new, operands;` and returns the new register. */
static const char *compute(Body *body, Machine machine, const char *opcode, const char *operands) {
    const char *name = declare(body, register_type(body->arena, machine));
    text_add(body->text, "    %s %s, %s;\n", opcode, name, operands);
    return name;
}

static const char *field_register(const Body *body, const Value *value) {
    const char *name = value_source_text(body->arena, body->routine, value);
    return format(body->arena, "%s%s", body->prefix, replace_all(body->arena, name, ".", "$"));
}

/* Gives a byte or an i1 all 16 bits, extended with its sign or with zeros. */
static const char *widen(Body *body, const char *name, Machine machine, bool is_signed) {
    if (machine == MACHINE_I8)
        return compute(body, MACHINE_I16, is_signed ? "cvt.s16.s8" : "cvt.u16.u8", name);
    if (machine != MACHINE_I1) return name;
    name = compute(body, MACHINE_I16, "and.b16", format(body->arena, "%s, 1", name));
    return is_signed ? compute(body, MACHINE_I16, "neg.s16", name) : name;
}

static const char *compare(Body *body, const char *relation, const char *name, Machine machine,
                           uint64_t bits) {
    Value constant = value_constant(machine, bits);
    name = widen(body, name, machine, true);
    const char *predicate = declare(body, ".pred");
    text_add(body->text, "    setp.%s.s%u %s, %s, %s;\n", relation, register_bits(machine), predicate, name,
             value_immediate(body->arena, &constant));
    return predicate;
}

static const char *convert(Body *body, const char *name, Machine from, Conversion conversion) {
    static const struct {
        const char *rounding;
        char to, from;
    } casts[CONVERT_COUNT] = {
        [CONVERT_TRUNC] = {"", 'u', 'u'},      [CONVERT_ZEXT] = {"", 'u', 'u'},
        [CONVERT_SEXT] = {"", 's', 's'},       [CONVERT_FPTRUNC] = {".rn", 'f', 'f'},
        [CONVERT_FPEXT] = {"", 'f', 'f'},      [CONVERT_FPTOUI] = {".rzi", 'u', 'f'},
        [CONVERT_FPTOSI] = {".rzi", 's', 'f'}, [CONVERT_UITOFP] = {".rn", 'f', 'u'},
        [CONVERT_SITOFP] = {".rn", 'f', 's'},
    };
    Arena *arena = body->arena;
    ConversionKind kind = conversion.kind;
    unsigned to_bits = register_bits(conversion.to), from_bits = register_bits(from);
    if (kind == CONVERT_NONZERO)
        return compute(body, MACHINE_I1, "selp.b16",
                       format(arena, "1, 0, %s", compare(body, "ne", name, from, 0)));
    if (kind == CONVERT_BITCAST) return compute(body, conversion.to, format(arena, "mov.b%u", to_bits), name);
    if (kind != CONVERT_TRUNC) name = widen(body, name, from, casts[kind].from == 's');
    if (kind <= CONVERT_SEXT && to_bits == from_bits) return name;
    return compute(body, conversion.to,
                   format(arena, "cvt%s.%c%u.%c%u", casts[kind].rounding, casts[kind].to, to_bits,
                          casts[kind].from, from_bits),
                   name);
}

/* Writes the value's conversions, and returns its register. */
static const char *operand(Body *body, const Value *value) {
    Machine machine = value->machine;
    const char *name;
    if (value->source == SOURCE_CONSTANT)
        name = compute(body, machine, format(body->arena, "mov%s", register_type(body->arena, machine)),
                       value_immediate(body->arena, value));
    else
        name = value->source == SOURCE_OUTPUT ? output_register(body, value->index)
                                              : field_register(body, value);
    for (const Conversion *at = value->conversions; at < value->conversions + value->conversion_count; at++) {
        name = convert(body, name, machine, *at);
        machine = at->to;
    }
    return name;
}

static void add_step(Body *body, const Step *step, unsigned first_output) {
    Arena *arena = body->arena;
    const Wrapper *routine = body->routine;
    const Instruction *first = step_instruction(step);
    Strings operands = {0};
    for (unsigned i = 0; first->outputs[i]; i++) {
        const char *name = output_register(body, first_output + i);
        if (!body->returned.count)
            text_add(body->text, "    .reg %s %s;\n",
                     register_type(arena, machine_of_constraint(first->outputs[i])), name);
        list_add(arena, &operands, name);
    }
    for (size_t i = 0; i < step->inputs.count; i++) {
        const Value *input = &step->inputs.items[i];
        const char *name = first->inputs[i] == 'n' ? value_immediate(arena, input) : operand(body, input);
        int tie = instruction_tie(first, i);
        if (tie >= 0) {
            const char *tied = output_register(body, first_output + (unsigned)tie);
            text_add(body->text, "    mov%s %s, %s;\n", register_type(arena, value_machine(input)), tied,
                     name);
            name = tied;
        }
        list_add(arena, &operands, name);
    }
    size_t count = step_choice_count(step), number = (size_t)(step - routine->steps.items);
    for (size_t i = 0; i < count; i++) {
        if (i) text_add(body->text, "$tp_step%zu_case%zu:\n", number, i);
        if (i + 1 < count) {
            Value selector = value_parameter(routine, (unsigned)routine->selector, 0);
            const char *differs = compare(body, "ne", field_register(body, &selector), selector.machine,
                                          (uint64_t)routine->cases.items[i]);
            text_add(body->text, "    @%s bra $tp_step%zu_case%zu;\n", differs, number, i + 1);
        }
        const char *unique = format(arena, "%u", body->copies++);
        text_add(body->text, "    %s\n",
                 template_fill_copy(arena, step->instructions.items[i]->template, operands, unique));
        if (i + 1 < count) text_add(body->text, "    bra $tp_step%zu_done;\n", number);
    }
    if (count > 1) text_add(body->text, "$tp_step%zu_done:\n", number);
}

/* A function that returns several registers cannot be linked. So results are one register, a vector of them,
 * or failing that a struct, laid out as in C. */
typedef struct {
    const char *declaration;
    Strings fields; /* registers, or addresses in the struct */
    bool is_struct;
} Result;

static Result lay_out_result(const Body *body) {
    Arena *arena = body->arena;
    Values values = body->routine->results;
    Result result = {.declaration = ""};
    if (!values.count) return result;
    Machine first = value_machine(values.items);
    result.is_struct = values.count == 3 || values.count > 4 || values.count * register_bits(first) > 128;
    FOR_EACH(value, values) result.is_struct |= value_machine(value) != first;
    const char *name = format(arena, "%sresult", body->prefix);
    unsigned size = 0, alignment = 1;
    for (unsigned i = 0; i < values.count; i++) {
        unsigned bytes = machines[value_machine(&values.items[i])].bits / 8;
        unsigned offset = (size + bytes - 1) / bytes * bytes;
        size = offset + bytes;
        if (bytes > alignment) alignment = bytes;
        list_add(arena, &result.fields,
                 result.is_struct   ? format(arena, "[%s+%u]", name, offset)
                 : values.count > 1 ? format(arena, "%s.%c", name, "xyzw"[i])
                                    : name);
    }
    const char *vector = values.count > 1 ? format(arena, ".v%zu ", values.count) : "";
    result.declaration = result.is_struct
                             ? format(arena, "(.param .align %u .b8 %s[%u]) ", alignment, name,
                                      (size + alignment - 1) / alignment * alignment)
                             : format(arena, "(.reg %s%s %s) ", vector, register_type(arena, first), name);
    return result;
}

static void add_results(Body *body, const Result *result) {
    const Wrapper *routine = body->routine;
    Parameters stored = wrapper_stores(body->arena, routine);
    FOR_EACH(at, stored) {
        const Parameter *parameter = *at;
        for (unsigned i = 0; i < parameter->stores.count; i++) {
            unsigned bits = machines[parameter->type.scalar->machine].bits;
            const char *name = operand(body, &parameter->stores.items[i]);
            text_add(body->text, "    st.b%u [%s%s+%u], %s;\n", bits, body->prefix, parameter->name,
                     i * bits / 8, name);
        }
    }
    for (size_t i = 0; i < result->fields.count; i++) {
        Machine machine = value_machine(&routine->results.items[i]);
        const char *name = operand(body, &routine->results.items[i]), *field = result->fields.items[i];
        if (result->is_struct) {
            text_add(body->text, "    st.param.b%u %s, %s;\n", machines[machine].bits, field, name);
        } else if (name != field) {
            if (machine == MACHINE_I8)
                name = widen(body, name, machine, routine->result.scalar->kind == SCALAR_SIGNED);
            text_add(body->text, "    mov%s %s, %s;\n", register_type(body->arena, machine), field, name);
        }
    }
}

/* Whether, in that case, it reads the carry flag before it has set it. */
static bool takes_carry(Arena *arena, const Wrapper *routine, size_t index) {
    FOR_EACH(step, routine->steps) {
        Strings opcodes = template_opcodes(arena, step->instructions.items[index]->template);
        FOR_EACH(opcode, opcodes) {
            if (ptx_reads_carry(*opcode)) return true;
            if (ptx_has_modifier(*opcode, "cc")) return false;
        }
    }
    return false;
}

static void add_routine(Text *text, const Wrapper *routine) {
    Arena *arena = text->arena;
    for (size_t i = 0; routine->origin == ORIGIN_USER && i < wrapper_case_count(routine); i++) {
        if (!takes_carry(arena, routine, i)) continue;
        text_add(text, "\n// No %s: it reads its caller's carry flag, which a call loses.\n", routine->name);
        return;
    }
    bool is_instruction = !routine->result.scalar;
    /* Other asm may declare registers of its own, or read a special one that has a parameter's name. */
    Body body = {text, arena, routine, .prefix = is_instruction ? "%" : "%tp_"};
    Result result = lay_out_result(&body);
    if (is_instruction && !result.is_struct) body.returned = result.fields;
    FOR_EACH(step, routine->steps) body.registers += step_output_count(step);
    Strings parameters = {0};
    for (unsigned i = 0; i < routine->parameters.count; i++) {
        for (unsigned field = 0; field < type_field_count(routine->parameters.items[i].type); field++) {
            Value value = value_parameter(routine, i, field);
            list_add(arena, &parameters,
                     format(arena, ".reg %s %s", register_type(arena, value.machine),
                            field_register(&body, &value)));
        }
    }
    text_add(text, "\n// %s%s\n.weak .func %s%s(%s)\n{\n", routine_summary(arena, routine),
             usage_text(arena, NULL, routine, USAGE_NUMBERS, "\n// "), result.declaration, routine->name,
             join(arena, parameters, ", "));
    unsigned output_count = 0;
    FOR_EACH(step, routine->steps) {
        add_step(&body, step, output_count);
        output_count += step_output_count(step);
    }
    add_results(&body, &result);
    text_add(text, "    ret;\n}\n");
}

typedef LIST(const Wrapper *) Bodies;

typedef struct {
    const char *arch;
    Bodies bodies;
} Module;

static Bodies bodies_for(Arena *arena, Routines routines, const char *arch) {
    Bodies bodies = {0};
    FOR_EACH(routine, routines) {
        if (wrapper_is_available(routine, arch))
            list_add(arena, &bodies, wrapper_for_arch(routine, arch_number(arch)));
    }
    return bodies;
}

static bool has_bodies(const Module *module, Bodies bodies) {
    return module->bodies.count == bodies.count &&
           (!bodies.count ||
            memcmp(module->bodies.items, bodies.items, bodies.count * sizeof(const Wrapper *)) == 0);
}

/* Every GPU at which a function may come, go or change, in order. */
static Strings thresholds(Arena *arena, Routines routines) {
    Strings archs = {0};
    FOR_EACH(routine, routines) {
        FOR_EACH(arch, routine->only_on) list_add(arena, &archs, *arch);
        list_add(arena, &archs, format(arena, "sm_%d", routine->min_arch ? routine->min_arch : OLDEST_ARCH));
        for (const Wrapper *at = routine; at->older; at = at->older)
            list_add(arena, &archs, format(arena, "sm_%d", at->older_below));
    }
    archs_sort(&archs);
    return archs;
}

static void write_module(Text *text, const Module *module) {
    int version = arch_ptx_version(module->arch);
    FOR_EACH(body, module->bodies) {
        int needed = wrapper_ptx_version(*body);
        if (needed > version) version = needed;
    }
    text_add(text,
             "// A whole module: append your kernels to it, or link them with it.\n"
             ".version %d.%d\n.target %s\n.address_size 64\n",
             version / 10, version % 10, module->arch);
    FOR_EACH(body, module->bodies) add_routine(text, *body);
}

static void write_family(Outputs *outputs, const char *family, Routines routines) {
    Arena *arena = outputs->arena;
    Strings archs = thresholds(arena, routines);
    LIST(Module) modules = {0};
    Module plain = {0}; /* the last one that later GPUs can load */
    size_t usual = 0;
    FOR_EACH(arch, archs) {
        if (arch > archs.items && equal(arch[-1], *arch)) continue;
        Module module = {*arch, bodies_for(arena, routines, *arch)};
        if (!module.bodies.count || has_bodies(&plain, module.bodies)) continue;
        if (!arch_is_specific(*arch)) plain = module;
        if (arch_number(*arch) <= USUAL_ARCH) usual = modules.count;
        list_add(arena, &modules, module);
    }
    FOR_EACH(module, modules) {
        const char *suffix = module == &modules.items[usual] ? "" : format(arena, ".%s", module->arch);
        write_module(output_open(outputs, "bindings/ptx/%s%s.ptx", family, suffix), module);
    }
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Routines all = routines_of(outputs->arena, catalog);
    Strings families = catalog_families(outputs->arena, catalog);
    FOR_EACH(family, families) {
        Routines routines = {0};
        FOR_EACH(routine, all) {
            if (equal(routine->family, *family)) list_add(outputs->arena, &routines, *routine);
        }
        write_family(outputs, *family, routines);
    }
    return true;
}

const Output output_ptx = {.name = "ptx", .folder = "bindings/ptx/", .emit = emit};
