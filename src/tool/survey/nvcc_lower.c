/* Each function is called from two kernels. In the first its arguments and results are marked, and that gives
 * the asm. The second drops the results: if nvcc keeps any code there, the asm has to be volatile. */
#include "survey/nvcc_lower.h"

#include "catalog/value.h"
#include "ptx/lift.h"
#include "ptx/template.h"
#include "survey/nvcc_source.h"
#include "survey/scan/step.h"
#include "toolchain/nvcc.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/limits.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 12 };

static Machine register_for(Type type) {
    return machine_of_constraint(machines[type_field_machine(type)].constraint);
}

/* `expression`, which has the type `from` or is the register for it, as the other of the two. */
static const char *as_type(Arena *arena, Type type, const char *wanted, const char *expression) {
    bool is_class = type.scalar->kind == SCALAR_BITS && !type.is_pointer;
    return format(arena, is_class ? "*(%s *)&%s" : "(%s)%s", wanted, expression);
}

static Strings add_arguments(Text *text, const Wrapper *wrapper, unsigned number) {
    Arena *arena = text->arena;
    Strings names = {0};
    FOR_EACH(parameter, wrapper->parameters) {
        Type type = parameter->type;
        const MachineInfo *machine = &machines[register_for(type)];
        Strings fields = {0};
        for (unsigned i = 0; i < type_field_count(type); i++, number++) {
            text_add(text, "%s r%u; asm volatile(\"" OPERAND_MARK " %u, %%0;\" : \"=%c\"(r%u)); ",
                     machine->c_name, number, number, machine->constraint, number);
            list_add(arena, &fields,
                     as_type(arena, type, type_field_c_name(arena, type), format(arena, "r%u", number)));
        }
        list_add(arena, &names, format(arena, "a%zu", names.count));
        text_add(text, "%s a%zu{%s}; ", type_c_name(arena, type), names.count - 1, join(arena, fields, ", "));
    }
    return names;
}

static void add_kernel(Text *text, const char *name, const Wrapper *wrapper, unsigned output_count) {
    Arena *arena = text->arena;
    const MachineInfo *machine = &machines[register_for(wrapper->result)];
    text_add(text, "extern \"C\" __global__ void %s() { ", name);
    const char *call = source_call(arena, wrapper, add_arguments(text, wrapper, output_count));
    text_add(text, "%s%s; ", output_count ? "auto result = " : "", call);
    for (unsigned i = 0; i < output_count; i++)
        text_add(text, "asm volatile(\"" OPERAND_MARK " %u, %%0;\" :: \"%c\"(%s)); ", i, machine->constraint,
                 as_type(arena, wrapper->result, machine->c_name,
                         type_field_of(arena, wrapper->result, "result", i)));
    text_add(text, "}\n");
}

static Wrapper signature_of(Arena *arena, const Wrapper *wrapper) {
    Wrapper signature = wrapper_copy(arena, wrapper);
    FOR_EACH(parameter, signature.parameters) parameter->stores = (Values){0};
    return (Wrapper){.name = wrapper->name,
                     .function = wrapper->function,
                     .family = wrapper->family,
                     .origin = wrapper->origin,
                     .element = wrapper->element,
                     .is_sparse = wrapper->is_sparse,
                     .source_name = wrapper->source_name,
                     .result = wrapper->result,
                     .parameters = signature.parameters,
                     .selector = -1};
}

/* Returns whether any constant reference was still a value. */
static bool point_to_references(Arena *arena, Call *call) {
    bool has_changed = false;
    call->wrapper = wrapper_copy(arena, &call->wrapper);
    for (size_t i = 0; i < call->wrapper.parameters.count; i++) {
        if (!call->references.items[i] || call->wrapper.parameters.items[i].type.is_pointer) continue;
        call_point_to(call, i);
        has_changed = true;
    }
    return has_changed;
}

/* Adds the call to `again` if it has got a new signature, which nvcc must compile. */
static void take_kernels(Arena *arena, Call *call, const PtxFunction *used, const PtxFunction *unused,
                         CallPointers *again) {
    Wrapper wrapper = signature_of(arena, &call->wrapper);
    unsigned output_count = type_field_count(wrapper.result);
    Lifted lifted = ptx_lift(arena, used, output_count);
    if (!lifted.template || !lifted.instruction_count || lifted.instruction_count > MOST_INSTRUCTIONS) return;

    Instruction instruction = {.template = lifted.template};
    instruction.is_volatile =
        ptx_lift(arena, unused, 0).instruction_count || template_has_address(arena, lifted.template);
    instruction.clobbers_memory = instruction.is_volatile;
    /* In the kernel a reference is to a local, which no store or other thread can change. A caller's can. */
    if (instruction.clobbers_memory && point_to_references(arena, call)) {
        list_add(arena, again, call);
        return;
    }
    Text outputs = {.arena = arena}, letters = {.arena = arena};
    Values inputs = {0};
    for (unsigned i = 0; i < output_count; i++) {
        text_add(&outputs, "%c", machines[register_for(wrapper.result)].constraint);
        if (lifted.instruction_count > 1) list_add(arena, &instruction.early_clobbers, i);
    }
    for (unsigned i = 0; i < wrapper.parameters.count; i++) {
        for (unsigned field = 0; field < type_field_count(wrapper.parameters.items[i].type); field++) {
            text_add(&letters, "%c", machines[register_for(wrapper.parameters.items[i].type)].constraint);
            list_add(arena, &inputs, value_parameter(&wrapper, i, field));
        }
    }
    instruction.outputs = text_string(&outputs);
    instruction.inputs = text_string(&letters);

    Step step;
    Error unfit;
    unsigned *order = arena_new(arena, unsigned, output_count);
    if (!step_make(arena, instruction, inputs, &step, order, &unfit)) return;
    list_add(arena, &wrapper.steps, step);
    for (unsigned i = 0; i < output_count; i++) {
        Value result = {.source = SOURCE_OUTPUT, .index = order[i], .machine = register_for(wrapper.result)};
        value_fit(&result, type_field_machine(wrapper.result));
        list_add(arena, &wrapper.results, result);
    }
    call->wrapper = wrapper;
    call->failure = NULL;
}

/* Leaves `ptx` empty if nvcc refuses the file. */
static bool compile(Arena *arena, const Toolchain *toolchain, const char *directory, const char *path,
                    CallPointers calls, Text *ptx, Error *error) {
    Preamble preamble;
    if (!preamble_make(arena, directory, "probes", path, &preamble, error)) return false;
    Text source = {.arena = arena};
    text_add(&source, "%s", preamble.line);
    for (size_t i = 0; i < calls.count; i++) {
        const Wrapper *wrapper = &calls.items[i]->wrapper;
        add_kernel(&source, format(arena, "texprobe_used_%zu", i), wrapper,
                   type_field_count(wrapper->result));
        add_kernel(&source, format(arena, "texprobe_unused_%zu", i), wrapper, 0);
    }
    const char *input = format(arena, "%s/kernels.cu", directory),
               *output = format(arena, "%s/kernels.ptx", directory);
    Job job = nvcc_job(arena, &toolchain->toolkit);
    FOR_EACH(flag, preamble.flags) list_add(arena, &job.argv, *flag);
    /* nvcc 13 has ptxas check its PTX, which the marks would fail. --version makes ptxas skip that. */
    strings_add(arena, &job.argv, format(arena, "-arch=%s", calls.items[0]->arch), "-ptx",
                "-Xptxas=--version", input, "-o", output, NULL);
    return file_write(input, source.bytes, source.size, error) &&
           run_jobs(arena, &job, 1, 1, "asking nvcc", error) &&
           (job.status != 0 || file_read(arena, output, LIMIT_IR_BYTES, ptx, error));
}

bool nvcc_lower(Arena *arena, const Toolchain *toolchain, const char *path, CallPointers calls,
                Error *error) {
    if (!calls.count || !toolchain->toolkit.nvcc) return true;
    Scratch scratch;
    Text ptx = {0};
    if (!scratch_open(arena, &scratch, error)) return false;
    bool ok = compile(arena, toolchain, scratch.path, path, calls, &ptx, error);
    scratch_close(&scratch);
    PtxModule module = ptx_read_module(arena, text_string(&ptx));
    CallPointers again = {0};
    for (size_t i = 0; i < calls.count; i++) {
        const PtxFunction *used = ptx_function(&module, format(arena, "texprobe_used_%zu", i));
        const PtxFunction *unused = ptx_function(&module, format(arena, "texprobe_unused_%zu", i));
        if (used && unused) take_kernels(arena, calls.items[i], used, unused, &again);
    }
    return ok && nvcc_lower(arena, toolchain, path, again, error);
}
