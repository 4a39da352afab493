#include "jobs/lookup/device_answer.h"

#include "util/json.h"

Strings llvm_summary(Arena *arena, const Lowering *lowering) {
    Strings calls = {0}, instructions = {0};
    FOR_EACH(operation, lowering->operations) {
        Strings *list = operation->kind == OPERATION_INSTRUCTION ? &instructions : &calls;
        const char *name = operation->kind == OPERATION_ASM ? "asm" : operation->name;
        if (!strings_contain(*list, name)) list_add(arena, list, name);
    }
    return calls.count ? calls : instructions;
}

/* Such instructions mostly carry a call's arguments to the one that it is about. */
static bool is_routine(const char *opcode) {
    static const char *const starts[] = {
        "ld.b",  "ld.u",  "ld.s",      "ld.f", "ld.v2", "ld.v4", "st.b", "st.u",  "st.s",  "st.f",  "st.v2",
        "st.v4", "cvta.", "cvt.u32.u", "shl.", "shr.",  "or.",   "and.", "add.s", "sub.s", "setp.", "selp."};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (starts_with(opcode, starts[i])) return true;
    return false;
}

Strings ptx_summary(Arena *arena, const Lowering *lowering) {
    Strings all = compiled_opcodes(
                arena, &lowering->by[lowering->by[COMPILER_NVCC].failure ? COMPILER_CLANG : COMPILER_NVCC]),
            sorted = {0};
    for (int routine = 0; routine <= 1; routine++) {
        FOR_EACH(opcode, all) {
            if (is_routine(*opcode) == routine) list_add(arena, &sorted, *opcode);
        }
    }
    return sorted;
}

Strings llvm_lines(Arena *arena, const Lowering *lowering) {
    const Compiled *clang = &lowering->by[COMPILER_CLANG];
    if (clang->failure) return (Strings){0};
    const char *name = unqualified_name(lowering->function->name);
    return ir_excerpt(
        arena, clang->build->ir, clang->probes[PROBE_CALL]->name,
        format(arena, "call_%s",
               starts_with(name, "operator") ? "operator" : replace_all(arena, name, ".", "_")));
}

bool has_same_opcodes(Arena *arena, const Lowering *lowering) {
    const char *sorted[COMPILER_COUNT];
    for (Compiler compiler = 0; compiler < COMPILER_COUNT; compiler++) {
        if (lowering->by[compiler].failure) return false;
        Strings opcodes = compiled_opcodes(arena, &lowering->by[compiler]);
        strings_sort(&opcodes);
        sorted[compiler] = join(arena, opcodes, " ");
    }
    return equal(sorted[COMPILER_CLANG], sorted[COMPILER_NVCC]);
}

static json_t *summary_to_json(Arena *arena, const Lowering *lowering) {
    const DeviceFunction *function = lowering->function;
    return json_pack("{so so so so so so}", "function", text_to_json(function->name), "call",
                     text_to_json(device_call(arena, function)), "signature",
                     text_to_json(device_signature(arena, function)), "header",
                     text_to_json(function->header), "opcodes", strings_to_json(ptx_summary(arena, lowering)),
                     "llvm", strings_to_json(llvm_summary(arena, lowering)));
}

json_t *device_summaries_to_json(Arena *arena, Lowerings lowerings) {
    json_t *array = json_array();
    FOR_EACH(lowering, lowerings) json_array_append_new(array, summary_to_json(arena, lowering));
    return array;
}

static json_t *operation_to_json(const Operation *operation) {
    json_t *entry =
        json_pack("{ss so so}", "kind", operation_kind_names[operation->kind], "name",
                  text_to_json(operation->name), "constants", strings_to_json(operation->constants));
    if (operation->kind == OPERATION_ASM)
        json_object_update_new(entry, json_pack("{so ss sb}", "asm", text_to_json(operation->template),
                                                "constraints", operation->constraints, "volatile",
                                                operation->is_volatile));
    return entry;
}

static json_t *compiled_to_json(Arena *arena, const Compiled *compiled) {
    return json_pack("{so so so}", "failure", text_to_json(compiled->failure), "opcodes",
                     strings_to_json(compiled_opcodes(arena, compiled)), "ptx",
                     strings_to_json(compiled_lines(arena, compiled)));
}

json_t *device_call_to_json(Arena *arena, const Lowering *lowering) {
    json_t *answer = json_pack("{ss}", "kind", "device_call"), *operations = json_array();
    FOR_EACH(operation, lowering->operations) json_array_append_new(operations, operation_to_json(operation));
    Strings lines = llvm_lines(arena, lowering);
    json_t *min_arch = lowering->min_arch
                           ? json_integer(lowering->runs_anywhere ? 0 : arch_number(lowering->min_arch))
                           : json_null();
    json_object_update_new(answer, summary_to_json(arena, lowering));
    json_object_update_new(answer, json_pack("{ss so so so so so}", "arch", lowering->arch, "min_arch",
                                             min_arch, "operations", operations, "llvm_ir",
                                             text_to_json(lines.count ? join(arena, lines, "\n") : NULL),
                                             "clang", compiled_to_json(arena, &lowering->by[COMPILER_CLANG]),
                                             "nvcc", compiled_to_json(arena, &lowering->by[COMPILER_NVCC])));
    return answer;
}
