/* A probe is first traced with every argument unknown. If that stops at a branch on an argument, the argument
 * is the selector, the branch gives its values, and the probe is traced once for each. */
#include "survey/scan/scan.h"

#include "catalog/value.h"
#include "survey/scan/trace.h"

#include <stdlib.h>

#define NO_INSTRUCTION "it has no inline asm and no nvvm intrinsic"

static LLVMTypeRef field_type(LLVMContextRef context, Type type) {
    Machine machine = type_field_machine(type);
    if (!machines[machine].is_float) return LLVMIntTypeInContext(context, machines[machine].bits);
    return machine == MACHINE_F32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
}

static Datum field_address(Datum address, Type type, unsigned field) {
    address.offset += (uint64_t)field * machines[type_field_machine(type)].bits / 8;
    return address;
}

static bool read_fields(Trace *trace, LLVMContextRef context, Datum address, Type type, Values *values) {
    *values = (Values){0};
    for (unsigned field = 0; field < type_field_count(type); field++) {
        Datum datum;
        Value value;
        const char *problem = memory_load(&trace->memory, field_address(address, type, field),
                                          field_type(context, type), &datum);
        if (problem) return fail(trace->error, "%s", problem);
        if (!trace_value(trace, datum, &value)) return false;
        list_add(trace->arena, values, value);
    }
    return true;
}

static bool read_stores(Trace *trace, LLVMContextRef context, Datum address, Parameter *parameter) {
    if (!parameter->type.is_pointer || !address.object->cells.count) return true;
    Type pointee = type_pointee(parameter->type);
    uint64_t size = field_address(address, pointee, type_field_count(pointee)).offset;
    FOR_EACH(cell, address.object->cells) {
        if (cell->offset >= size || cell->offset + cell->size > size)
            return fail(trace->error, "it writes more than one value through `%s`. Return a vector",
                        parameter->name);
    }
    Object written = {.cells = address.object->cells};
    address.object = &written;
    return read_fields(trace, context, address, pointee, &parameter->stores);
}

/* Fills in trace->lowered from the signature that it starts as. `chosen` is the selector's value. */
static bool trace_probe(Trace *trace, LLVMValueRef probe, int64_t chosen) {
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
            Datum datum = datum_of(
                (int)i == wrapper->selector ? value_constant(value.machine, (uint64_t)chosen) : value);
            if (type.is_pointer) {
                datum = pointees[i] = memory_allocate(&trace->memory);
                *datum.object = (Object){.is_callers = true, .pointer = value};
            }
            memory_store(&trace->memory, field_address(arguments[1 + i], type, field),
                         field_type(context, type), datum);
        }
    }
    Datum nothing;
    if (!trace_call(trace, probe, arguments, &nothing)) return false;
    for (size_t i = 0; i < count; i++)
        if (!read_stores(trace, context, pointees[i], &wrapper->parameters.items[i])) return false;
    return read_fields(trace, context, arguments[0], wrapper->result, &wrapper->results);
}

static bool run(Arena *arena, LLVMValueRef probe, const Wrapper *signature, int64_t chosen, Place place,
                Trace *trace, Error *error) {
    Arena scratch = {0};
    *trace = (Trace){.arena = arena,
                     .memory = {&scratch, LLVMGetModuleDataLayout(LLVMGetGlobalParent(probe))},
                     .error = error,
                     .lowered = wrapper_copy(arena, signature),
                     .place = place};
    bool ok = trace_probe(trace, probe, chosen);
    arena_free(&scratch);
    trace->memory.arena = NULL;
    return ok;
}

static bool has_same_shape(const Wrapper *a, const Wrapper *b) {
    bool same = a->steps.count == b->steps.count && values_equal(a->results, b->results);
    for (size_t i = 0; same && i < a->parameters.count; i++)
        same = values_equal(a->parameters.items[i].stores, b->parameters.items[i].stores);
    for (size_t i = 0; same && i < a->steps.count; i++) {
        const Instruction *first = step_instruction(&a->steps.items[i]),
                          *second = step_instruction(&b->steps.items[i]);
        same = values_equal(a->steps.items[i].inputs, b->steps.items[i].inputs) &&
               equal(first->outputs, second->outputs) && equal(first->inputs, second->inputs);
    }
    return same;
}

static int compare_integers(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The first of 0, 1, 2 and so on that is not among the values, which are in order. */
static int64_t smallest_unused(const int64_t *values, size_t count) {
    int64_t unused = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] == unused) unused++;
    return unused;
}

/* Sets the selector, and its values in order. The last value is one that the branch does not name. */
static bool choose_selector(Arena *arena, const Trace *stopped, Wrapper *signature) {
    Type type = signature->parameters.items[stopped->condition.index].type;
    if (type.lanes || type.is_pointer || type.scalar->kind > SCALAR_UNSIGNED) return false;
    signature->selector = (int)stopped->condition.index;
    bool is_switch = LLVMIsASwitchInst(stopped->branch);
    for (unsigned i = 0; i < stopped->condition.conversion_count; i++) {
        ConversionKind kind = stopped->condition.conversions[i].kind;
        bool keeps_cases =
            kind == CONVERT_ZEXT || kind == CONVERT_SEXT || (kind == CONVERT_NONZERO && !is_switch);
        if (!keeps_cases && type.scalar->kind != SCALAR_BOOL) return false;
    }
    if (!is_switch) list_add(arena, &signature->cases, 0);
    for (unsigned i = 1; is_switch && i < LLVMGetNumSuccessors(stopped->branch); i++)
        list_add(arena, &signature->cases,
                 LLVMConstIntGetSExtValue(LLVMGetSwitchCaseValue(stopped->branch, i)));
    if (signature->cases.count)
        qsort(signature->cases.items, signature->cases.count, sizeof(int64_t), compare_integers);
    list_add(arena, &signature->cases, smallest_unused(signature->cases.items, signature->cases.count));
    return true;
}

bool scan_probe(Arena *arena, LLVMValueRef probe, Wrapper *wrapper, Place *place, Error *error) {
    Wrapper signature = *wrapper;
    Trace trace;
    if (run(arena, probe, &signature, 0, *place, &trace, error)) {
        *wrapper = trace.lowered;
        return wrapper->steps.count || fail(error, NO_INSTRUCTION);
    }
    if (!trace.branch || !choose_selector(arena, &trace, &signature)) {
        *place = trace.place;
        return false;
    }
    Place branch = trace.place;
    for (size_t i = 0; i < signature.cases.count; i++) {
        bool ok = run(arena, probe, &signature, signature.cases.items[i], *place, &trace, error);
        if (i > 1 && i + 1 == signature.cases.count && !trace.lowered.steps.count) {
            /* A switch need have no default, if the other values give nothing. They then act as its last
             * case. */
            if (ok ? type_is_void(signature.result) && !trace.has_stored : trace.is_undefined) {
                wrapper->cases.count--;
                return true;
            }
            *place = ok ? branch : trace.place;
            return ok && fail(error,
                              "it runs no instruction for the other values of `%s`, yet gives a value. Make "
                              "one case the `default`",
                              signature.parameters.items[signature.selector].name);
        }
        if (!ok) {
            *place = trace.place;
            return false;
        }
        if (i == 0) *wrapper = trace.lowered;
        if (!has_same_shape(wrapper, &trace.lowered)) {
            *place = branch;
            return fail(error, "its cases differ in more than their instructions. Write a function for each");
        }
        for (size_t k = 0; i > 0 && k < wrapper->steps.count; k++)
            list_add(arena, &wrapper->steps.items[k].instructions,
                     trace.lowered.steps.items[k].instructions.items[0]);
    }
    return wrapper->steps.count || fail(error, NO_INSTRUCTION);
}
