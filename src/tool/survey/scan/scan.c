/* A probe is traced once for each case of its selector (see choice.h), and the traces are then joined into
 * one wrapper. A trace may find a value that has no case yet, that stores must be steps (see effect.h), or
 * that a constant reference must be a pointer. All traces so far are then out of date, and the scan starts
 * again; it cannot find any of these twice. */
#include "survey/scan/scan.h"

#include "catalog/value.h"
#include "ptx/template.h"
#include "survey/scan/cuts.h"
#include "survey/scan/effect.h"
#include "survey/scan/interpret.h"
#include "toolchain/llvm/module.h"
#include "util/progress.h"

#include <string.h>

enum { MOST_CASES = 256 };

typedef struct {
    Arena *arena;
    NameSet *known_operations;
    LLVMValueRef probe;
    Call *call;
    Choice choice;
    bool has_store_steps;
    Error error;
} Scan;

typedef LIST(Trace) Traces;

/* Every argument lies behind a pointer, and so does the result: see probes/call.cuh. */
static bool trace_probe(Trace *trace, LLVMValueRef probe, Strings references) {
    Wrapper *wrapper = &trace->lowered;
    LLVMContextRef context = LLVMGetValueContext(probe);
    size_t count = wrapper->parameters.count;
    Datum *arguments = arena_new(trace->memory.arena, Datum, 1 + count);
    Datum *pointees = arena_new(trace->memory.arena, Datum, count);
    arguments[0] = memory_allocate(&trace->memory);
    for (unsigned i = 0; i < count; i++) {
        Type type = wrapper->parameters.items[i].type;
        arguments[1 + i] = memory_allocate(&trace->memory);
        for (unsigned field = 0; field < type_field_count(type); field++) {
            Value value = value_parameter(wrapper, i, field);
            Datum datum = datum_of(value);
            if (type.is_pointer) {
                datum = pointees[i] = memory_allocate(&trace->memory);
                *datum.object = (Object){.is_callers = true, .pointer = value};
            }
            memory_store(&trace->memory, memory_field(arguments[1 + i], type, field),
                         memory_type(context, value.machine), datum);
        }
        if (!references.items[i]) continue;
        /* The probe binds the reference to this argument, which is the caller's once it is a pointer. */
        if (type.is_pointer)
            arguments[1 + i] = pointees[i];
        else
            arguments[1 + i].object->referrer = 1 + i;
    }
    Datum nothing;
    return interpret_call(trace, probe, arguments, &nothing) && effect_finish(trace, context, pointees) &&
           trace_fields(trace, context, arguments[0], wrapper->result, &wrapper->results);
}

static Trace trace_case(Scan *scan, int64_t assumed) {
    Arena scratch = {0};
    scan->choice.assumed = assumed;
    Trace trace = {.arena = scan->arena,
                   .memory = {&scratch, LLVMGetModuleDataLayout(LLVMGetGlobalParent(scan->probe))},
                   .error = &scan->error,
                   .choice = &scan->choice,
                   .known_operations = scan->known_operations,
                   .has_store_steps = scan->has_store_steps,
                   .lowered = wrapper_copy(scan->arena, &scan->call->wrapper),
                   .place = scan->call->place};
    if (!trace_probe(&trace, scan->probe, scan->call->references))
        trace.failure = format(scan->arena, "%s", scan->error.message);
    scan->call->uses_header |= trace.uses_header || (trace.failure && trace.is_in_header);
    trace.assumed = assumed;
    trace.memory.arena = NULL;
    arena_free(&scratch);
    return trace;
}

/* A case in which the function does nothing, or nothing but trap. */
static bool is_idle(const Trace *trace) {
    const Wrapper *wrapper = &trace->lowered;
    if (!wrapper->steps.count)
        return !trace->failure && !trace->writes.count && type_is_void(wrapper->result);
    return wrapper->steps.count == 1 && equal(wrapper_instruction(wrapper)->opcode, "trap") &&
           !wrapper->steps.items[0].inputs.count && !trace->output_count && !trace->writes.count &&
           (!trace->failure || trace->is_undefined);
}

/* The stores after the last step are made in every case, so a case without them needs them to be steps. */
static bool needs_store_steps(Traces traces) {
    bool has_writes = false, has_idle = false;
    FOR_EACH(trace, traces) {
        if (trace->needs_store_steps) return true;
        has_writes |= trace->writes.count > 0;
        has_idle |= !trace->lowered.steps.count && is_idle(trace);
    }
    return has_writes && has_idle;
}

/* Returns whether a trace asked for that. */
static bool turn_reference_to_pointer(Scan *scan, Traces traces) {
    FOR_EACH(trace, traces) {
        if (!trace->needs_pointer) continue;
        call_point_to(scan->call, trace->needs_pointer - 1);
        scan->choice = (Choice){scan->arena, .selector = -1};
        return true;
    }
    return false;
}

/* One for each named value, and then one for all the others. */
static Traces trace_cases(Scan *scan) {
    for (;;) {
        Traces traces = {0};
        size_t named = scan->choice.named.count;
        int64_t other;
        for (size_t i = 0; i < named && named == scan->choice.named.count; i++)
            list_add(scan->arena, &traces, trace_case(scan, scan->choice.named.items[i]));
        if (named == scan->choice.named.count && choice_other(&scan->choice, &scan->call->wrapper, &other))
            list_add(scan->arena, &traces, trace_case(scan, other));
        if (scan->choice.named.count > MOST_CASES) return (Traces){0};
        if (named != scan->choice.named.count || turn_reference_to_pointer(scan, traces)) continue;
        if (scan->has_store_steps || !needs_store_steps(traces)) return traces;
        scan->has_store_steps = true;
    }
}

static bool refuse(Scan *scan, Place place, const char *reason) {
    scan->call->place = place;
    scan->call->failure = reason;
    return false;
}

/* The instruction of `step`, for the inputs of `model`; or NULL. An immediate that differs goes into its
 * text. */
static Instruction *fit_to(Arena *arena, const Step *model, const Step *step) {
    Instruction *instruction = step->instructions.items[0];
    if (!instruction_has_same_operands(instruction, step_instruction(model))) return NULL;
    Strings operands = {0};
    for (size_t i = 0; i < strlen(instruction->outputs); i++)
        list_add(arena, &operands, format(arena, "%%%zu", i));
    for (size_t i = 0; i < step->inputs.count; i++) {
        const Value *input = &step->inputs.items[i];
        bool is_same = value_equal(input, &model->inputs.items[i]);
        if (!is_same && (instruction->inputs[i] != 'n' || machines[input->machine].is_float)) return NULL;
        if (!is_same) instruction->id = NULL;
        list_add(arena, &operands,
                 is_same ? format(arena, "%%%zu", operands.count) : value_immediate(arena, input));
    }
    instruction->template = template_replace(arena, instruction->template, operands);
    return instruction;
}

/* The trap, if there is one, stands in for the first step, and an empty asm for each of the rest. */
static Instruction *stand_in(Arena *arena, const Step *model, const Instruction *trap) {
    const Instruction *shape = step_instruction(model);
    Instruction *instruction = arena_new(arena, Instruction, 1);
    *instruction = trap ? *trap : (Instruction){.opcode = "", .template = ""};
    instruction->outputs = shape->outputs;
    instruction->inputs = shape->inputs;
    instruction->later_ties = shape->later_ties;
    instruction->intrinsic = instruction->declaration = NULL;
    return instruction;
}

/* Adds the trace's instruction to each step of `joined`, which has the steps of `model`. */
static bool add_case(Arena *arena, Wrapper *joined, const Wrapper *model, const Trace *trace) {
    const Wrapper *lowered = &trace->lowered;
    bool stands_in = lowered != model && is_idle(trace);
    if (!stands_in &&
        (lowered->steps.count != model->steps.count || !wrapper_has_same_outcome(lowered, model)))
        return false;
    for (size_t i = 0; i < joined->steps.count; i++) {
        const Step *step = &model->steps.items[i];
        Instruction *instruction =
            stands_in ? stand_in(arena, step, i < lowered->steps.count ? wrapper_instruction(lowered) : NULL)
                      : fit_to(arena, step, &lowered->steps.items[i]);
        if (!instruction) return false;
        list_add(arena, &joined->steps.items[i].instructions, instruction);
    }
    return true;
}

/* The case that shows what the others must look like: the first that does something. */
static const Wrapper *find_model(Traces traces) {
    FOR_EACH(trace, traces) {
        if (!is_idle(trace)) return &trace->lowered;
    }
    FOR_EACH(trace, traces) {
        if (trace->lowered.steps.count && !trace->failure) return &trace->lowered;
    }
    return NULL;
}

static bool join_cases(Scan *scan, Traces traces, Wrapper *joined) {
    const Wrapper *model = find_model(traces);
    FOR_EACH(trace, traces) {
        if (trace->failure && (!model || !is_idle(trace))) return refuse(scan, trace->place, trace->failure);
    }
    if (!model || (!model->steps.count && traces.count == 1))
        return refuse(scan, scan->call->place, "it has no inline asm and no nvvm intrinsic");
    *joined = *model;
    joined->steps.items = NULL;
    joined->steps.count = 0;
    FOR_EACH(step, model->steps) list_add(scan->arena, &joined->steps, (Step){.inputs = step->inputs});
    joined->selector = scan->choice.named.count ? scan->choice.selector : -1;
    FOR_EACH(trace, traces) {
        if (joined->selector >= 0) list_add(scan->arena, &joined->cases, trace->assumed);
        if (!model->steps.count || !add_case(scan->arena, joined, model, trace))
            return refuse(scan, scan->choice.place,
                          "its cases differ in more than their instructions. Write a function for each");
    }
    return true;
}

/* A switch needs no default if the source means nothing for the other values. nvcc takes only the named
 * values for the toolkit's calls, whatever clang's header does with the rest. */
static bool has_no_default(const Scan *scan, Traces traces) {
    const Trace *others = &traces.items[traces.count - 1];
    if (scan->choice.named.count < 2 || traces.count == scan->choice.named.count) return false;
    if (is_idle(others)) return scan->call->wrapper.origin == ORIGIN_TOOLKIT;
    return others->failure && others->is_undefined;
}

static void scan_call(Scan *scan) {
    Traces traces = trace_cases(scan);
    if (!traces.count) {
        refuse(scan, scan->choice.place,
               format(scan->arena, "it has more than %d cases. Write several functions", MOST_CASES));
        return;
    }
    bool lacks_default = has_no_default(scan, traces);
    traces.count -= lacks_default;
    Wrapper joined;
    if (!join_cases(scan, traces, &joined)) return;
    joined.has_no_default = lacks_default;
    cuts_protect(scan->arena, &joined);
    scan->call->wrapper = joined;
}

bool scan_batch(Arena *arena, const Batch *batch, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = NULL;
    NameSet known_operations = {0};
    bool ok = module_parse(context, "clang's output", &batch->bitcode, &module, error) ||
              fail(error, "clang wrote no readable IR. `texprobe doctor` checks the toolchain.\n%.500s",
                   error->message);
    for (size_t i = 0; ok && i < batch->count; i++) {
        Call *call = &batch->calls[i];
        if (i % 100 == 0) progress_show("tracing %s", call->callee);
        LLVMValueRef probe = LLVMGetNamedFunction(module, probe_symbol(arena, i));
        if (!call->failure && !probe) call->failure = "clang left its probe out";
        if (!call->failure)
            scan_call(&(Scan){arena, &known_operations, probe, call, .choice = {arena, .selector = -1}});
    }
    LLVMContextDispose(context);
    return ok;
}
