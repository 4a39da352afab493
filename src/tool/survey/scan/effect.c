#include "survey/scan/effect.h"

#include "catalog/value.h"
#include "ptx/template.h"
#include "survey/scan/step.h"
#include "toolchain/llvm/intrinsic.h"

#include <string.h>

static bool needs_store_steps(Trace *trace) {
    trace->needs_store_steps = true;
    return fail(trace->error, "its stores cannot be made last");
}

/* A texture is not coherent with stores, so a fetch cannot tell whether one has been made yet. */
static bool may_see_stores(Arena *arena, const Instruction *instruction) {
    PtxInstruction parsed;
    if (instruction->is_volatile || instruction->clobbers_memory) return true;
    if (template_parse(arena, instruction->template, &parsed)) return parsed.operation->on_surface;
    return template_has_address(arena, instruction->template);
}

static bool read_instruction(Trace *trace, LLVMValueRef operation, int64_t offset, Instruction *instruction) {
    LLVMValueRef callee = LLVMIsACallInst(operation) ? LLVMGetCalledValue(operation) : NULL;
    if (!callee || !LLVMIsAInlineAsm(callee))
        return operation_to_asm(trace->arena, trace->known_operations, operation, offset, instruction,
                                trace->error);
    if (!asm_read(trace->arena, callee, instruction, trace->error)) return false;
    /* clang has headers of its own in place of some of NVIDIA's, and they leave `volatile` off their loads.
     */
    PtxInstruction parsed;
    if (trace->is_in_clangs_header && !template_parse(trace->arena, instruction->template, &parsed))
        instruction->is_volatile |= template_has_address(trace->arena, instruction->template);
    return true;
}

/* `order` has the step's number for each of the operation's results. */
static bool take_outputs(Trace *trace, LLVMTypeRef type, const Instruction *instruction,
                         const unsigned *order, Datum *result) {
    size_t count = strlen(instruction->outputs);
    Datum *outputs = arena_new(trace->memory.arena, Datum, count + 1);
    for (unsigned i = 0; i < count; i++) {
        Machine wanted = machine_of(aggregate_size(type) ? LLVMStructGetTypeAtIndex(type, i) : type);
        outputs[i] = datum_of((Value){.source = SOURCE_OUTPUT,
                                      .index = trace->output_count + order[i],
                                      .machine = machine_of_constraint(instruction->outputs[i])});
        if (wanted == MACHINE_COUNT || !value_fit(&outputs[i].value, wanted))
            return fail(trace->error, "an output of its asm does not fit the constraint \"=%c\"",
                        instruction->outputs[i]);
    }
    trace->output_count += (unsigned)count;
    *result = aggregate_size(type) ? (Datum){.kind = DATUM_AGGREGATE, .fields = outputs} : outputs[0];
    return true;
}

static bool is_plain_load(LLVMValueRef operation) {
    return LLVMIsALoadInst(operation) && LLVMGetOrdering(operation) == LLVMAtomicOrderingNotAtomic;
}

bool effect_step(Trace *trace, LLVMValueRef operation, const Datum *operands, Datum *result) {
    trace->uses_header |= trace->is_in_header;
    Values inputs = {0};
    int64_t offset = 0;
    for (unsigned i = 0; i < operation_input_count(operation); i++) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the analyser cannot count the inputs
        Datum operand = operands[i];
        Value input;
        if ((int)i == operation_address(operation) && operand.kind == DATUM_ADDRESS) {
            offset = (int64_t)operand.offset;
            operand.offset = 0;
        }
        if (intrinsic_bakes_in(operation, i)) continue;
        if (!trace_value(trace, operand, &input)) return false;
        list_add(trace->arena, &inputs, input);
    }
    Instruction instruction;
    if (!read_instruction(trace, operation, offset, &instruction)) return false;
    if (trace->writes.count && may_see_stores(trace->memory.arena, &instruction))
        return needs_store_steps(trace);

    unsigned *order = arena_new(trace->memory.arena, unsigned, strlen(instruction.outputs));
    Step step;
    if (!step_make(trace->arena, instruction, inputs, &step, order, trace->error)) return false;
    list_add(trace->arena, &trace->lowered.steps, step);
    trace->has_changed_memory |= instruction.clobbers_memory && !is_plain_load(operation);
    return take_outputs(trace, LLVMTypeOf(operation), &instruction, order, result);
}

static bool is_own(Datum address) {
    return address.kind == DATUM_ADDRESS && !address.object->is_callers;
}

bool effect_load(Trace *trace, LLVMValueRef load, const Datum *operands, Datum *result) {
    if (!is_own(operands[0])) return effect_step(trace, load, operands, result);
    return trace_may_read(trace, operands[0]) &&
           trace_check(trace, memory_load(&trace->memory, operands[0], LLVMTypeOf(load), result));
}

static bool collect_write(Trace *trace, Datum address, uint64_t size, bool is_plain) {
    if (is_own(address)) return true;
    if (!is_plain || address.kind != DATUM_ADDRESS) return needs_store_steps(trace);
    list_add(trace->memory.arena, &trace->writes,
             (Write){address.object->pointer.index, address.offset, size});
    return true;
}

bool effect_store(Trace *trace, LLVMValueRef store, const Datum *operands) {
    Datum nothing;
    if (!is_own(operands[1]) && trace->has_store_steps) return effect_step(trace, store, operands, &nothing);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(store, 0));
    bool is_plain = !LLVMGetVolatile(store) && LLVMGetOrdering(store) == LLVMAtomicOrderingNotAtomic;
    return collect_write(trace, operands[1], LLVMStoreSizeOfType(trace->memory.layout, type), is_plain) &&
           trace_check(trace, memory_store(&trace->memory, operands[1], type, operands[0]));
}

/* The last argument of memcpy and of memset. */
static bool is_volatile_copy(LLVMValueRef call) {
    return !LLVMIsNull(LLVMGetOperand(call, 3));
}

/* One field of a copy, as a step. It is a store if `datum` is set, and else a load into `datum`. */
static bool access_field(Trace *trace, LLVMValueRef call, Datum address, LLVMTypeRef type, Datum *datum) {
    LLVMContextRef context = LLVMGetValueContext(call);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMValueRef pointer = LLVMGetUndef(LLVMPointerTypeInContext(context, 0));
    bool is_store = datum->kind != DATUM_UNDEFINED;
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef access = is_store ? LLVMBuildStore(builder, LLVMGetUndef(type), pointer)
                                   : LLVMBuildLoad2(builder, type, pointer, "");
    LLVMSetVolatile(access, is_volatile_copy(call));
    Datum operands[] = {*datum, address};
    bool ok = effect_step(trace, access, operands + !is_store, datum);
    LLVMInstructionEraseFromParent(access);
    LLVMDisposeBuilder(builder);
    return ok;
}

/* Reads the caller's memory into a new object, in fields of the type that the pointer has. */
static bool copy_in(Trace *trace, LLVMValueRef call, Datum *from, uint64_t size) {
    if (from->kind != DATUM_ADDRESS)
        return fail(trace->error, "it copies from an address that it computes. Load each field");
    Machine machine = trace->lowered.parameters.items[from->object->pointer.index].type.scalar->machine;
    LLVMTypeRef type = memory_type(LLVMGetValueContext(call), machine);
    uint64_t stride = machines[machine].bits / 8;
    if (size % stride || from->offset % stride)
        return fail(trace->error, "it copies part of a value. Load each field");
    Datum source = *from;
    *from = memory_allocate(&trace->memory);
    for (Datum target = *from; target.offset < size; target.offset += stride, source.offset += stride) {
        Datum field = {0};
        if (!access_field(trace, call, source, type, &field)) return false;
        memory_store(&trace->memory, target, type, field);
    }
    return true;
}

static bool copy_out(Trace *trace, LLVMValueRef call, Datum to, Datum from, uint64_t size) {
    Datum copy = memory_allocate(&trace->memory);
    if (to.kind != DATUM_ADDRESS)
        return fail(trace->error, "it copies to an address that it computes. Store each field");
    if (!trace_check(trace, memory_copy(&trace->memory, copy, from, size))) return false;
    FOR_EACH(cell, copy.object->cells) {
        Datum address = to;
        Value value;
        address.offset += cell->offset;
        if (!trace_value(trace, cell->datum, &value) ||
            !access_field(trace, call, address, memory_type(LLVMGetValueContext(call), value_machine(&value)),
                          &cell->datum))
            return false;
    }
    return true;
}

bool effect_copy(Trace *trace, LLVMValueRef call, Datum to, Datum from, uint64_t size) {
    if (!trace_may_read(trace, from)) return false;
    if (!is_own(from) && !copy_in(trace, call, &from, size)) return false;
    if (!is_own(to) && trace->has_store_steps) return copy_out(trace, call, to, from, size);
    return collect_write(trace, to, size, !is_volatile_copy(call)) &&
           trace_check(trace, memory_copy(&trace->memory, to, from, size));
}

static bool is_overwritten(const Trace *trace, const Write *write) {
    for (const Write *later = write + 1; later < trace->writes.items + trace->writes.count; later++)
        if (later->parameter == write->parameter && later->offset <= write->offset &&
            later->offset + later->size >= write->offset + write->size)
            return true;
    return false;
}

/* Two pointers may be equal, and then the last store wins. Returns false if no order of whole values, one for
 * each pointer, gives the same. */
static bool order_stores(Trace *trace) {
    Indexes order = {0};
    bool is_ascending = true;
    FOR_EACH(write, trace->writes) {
        Type pointee = type_pointee(trace->lowered.parameters.items[write->parameter].type);
        uint64_t size = type_field_count(pointee) * machines[pointee.scalar->machine].bits / 8;
        if (write->offset >= size || write->offset + write->size > size) return false;
        if (is_overwritten(trace, write) || (order.count && order.items[order.count - 1] == write->parameter))
            continue;
        FOR_EACH(earlier, order) {
            if (*earlier == write->parameter) return false;
            is_ascending &= *earlier < write->parameter;
        }
        list_add(trace->arena, &order, write->parameter);
    }
    if (!is_ascending) trace->lowered.store_order = order;
    return true;
}

bool effect_finish(Trace *trace, LLVMContextRef context, const Datum *pointees) {
    if (!order_stores(trace)) return needs_store_steps(trace);
    FOR_EACH(write, trace->writes) {
        Parameter *parameter = &trace->lowered.parameters.items[write->parameter];
        Object written = {.cells = pointees[write->parameter].object->cells};
        Datum address = {.kind = DATUM_ADDRESS, .object = &written};
        if (parameter->type.points_to_const) return needs_store_steps(trace);
        /* A value of which no part was set is no better as a step. */
        if (!trace_fields(trace, context, address, type_pointee(parameter->type), &parameter->stores))
            return written.cells.count && needs_store_steps(trace);
    }
    return true;
}
