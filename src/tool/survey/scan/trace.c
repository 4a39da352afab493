#include "survey/scan/trace.h"

#include "catalog/value.h"
#include "survey/scan/fold.h"
#include "survey/scan/step.h"
#include "toolchain/llvm/demangle.h"
#include "toolchain/llvm/intrinsic.h"

#include <string.h>

#define SHIM "texprobe_shim_"

enum { MOST_DEPTH = 64, MOST_INSTRUCTIONS = 20000, MOST_FIELDS = 1024 };

/* What one of a function's arguments or instructions has come to. */
typedef struct {
    LLVMValueRef name;
    Datum datum;
} Local;

typedef struct {
    LIST(Local) locals;
    LLVMBasicBlockRef previous, next; /* `next` is set by a branch */
} Frame;

static bool check(Trace *trace, const char *problem) {
    return !problem || fail(trace->error, "%s", problem);
}

static bool evaluate(Trace *trace, const Frame *frame, LLVMValueRef name, Datum *result);

static bool evaluate_constant(Trace *trace, const Frame *frame, LLVMValueRef constant, Datum *result) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    Machine machine = machine_of(type);
    unsigned count = aggregate_size(type);
    *result = (Datum){0};
    if (count && count <= MOST_FIELDS) {
        *result = (Datum){.kind = DATUM_AGGREGATE, .fields = arena_new(trace->memory.arena, Datum, count)};
        for (unsigned i = 0; i < count; i++)
            if (!evaluate(trace, frame, LLVMGetAggregateElement(constant, i), &result->fields[i]))
                return false;
    } else if (LLVMIsUndef(constant)) {
        return true;
    } else if (machine != MACHINE_COUNT && (LLVMIsAConstantInt(constant) || LLVMIsNull(constant))) {
        *result =
            datum_of(value_constant(machine, LLVMIsNull(constant) ? 0 : LLVMConstIntGetZExtValue(constant)));
    } else if (machine != MACHINE_COUNT && LLVMIsAConstantFP(constant)) {
        LLVMValueRef bits = LLVMConstBitCast(
            constant, LLVMIntTypeInContext(LLVMGetTypeContext(type), machines[machine].bits));
        *result = datum_of(value_constant(machine, LLVMConstIntGetZExtValue(bits)));
    } else if (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMAddrSpaceCast) {
        return evaluate(trace, frame, LLVMGetOperand(constant, 0), result);
    } else if (LLVMIsAGlobalVariable(constant) && LLVMIsGlobalConstant(constant) &&
               LLVMGetInitializer(constant) && !LLVMIsExternallyInitialized(constant) &&
               trace->depth < MOST_DEPTH) {
        Datum contents;
        *result = memory_allocate(&trace->memory);
        trace->depth++;
        bool ok = evaluate(trace, frame, LLVMGetInitializer(constant), &contents);
        trace->depth--;
        return ok && check(trace,
                           memory_store(&trace->memory, *result, LLVMGlobalGetValueType(constant), contents));
    } else {
        return fail(trace->error,
                    "it uses a global variable, or a constant that is no number. Pass it as an argument");
    }
    return true;
}

static bool evaluate(Trace *trace, const Frame *frame, LLVMValueRef name, Datum *result) {
    for (size_t i = frame->locals.count; i-- > 0;) {
        if (frame->locals.items[i].name != name) continue;
        *result = frame->locals.items[i].datum;
        return true;
    }
    return evaluate_constant(trace, frame, name, result);
}

bool trace_value(Trace *trace, Datum datum, Value *value) {
    if (datum.kind == DATUM_ADDRESS && (!datum.object->is_callers || datum.offset))
        return fail(trace->error, "it computes an address. Do that in the asm, or in the caller");
    trace->is_undefined = datum.kind != DATUM_ADDRESS && datum.kind != DATUM_VALUE;
    if (trace->is_undefined) return fail(trace->error, "it uses a value that was never set");
    *value = datum.kind == DATUM_VALUE ? datum.value : datum.object->pointer;
    return true;
}

static bool is_constant(Datum datum) {
    return datum.kind == DATUM_VALUE && datum.value.source == SOURCE_CONSTANT &&
           !datum.value.conversion_count;
}

static bool run_asm(Trace *trace, LLVMValueRef call, const Datum *arguments, Datum *result) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    bool is_asm = LLVMIsAInlineAsm(callee);
    Instruction instruction;
    if (is_asm ? !asm_read(trace->arena, callee, &instruction, trace->error)
               : !intrinsic_to_asm(trace->arena, call, &instruction, trace->error))
        return false;
    if (trace->has_stored && (instruction.is_volatile || instruction.clobbers_memory))
        return fail(trace->error,
                    "it stores through a pointer before an asm that may see the store. Store last");

    Values inputs = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        Value input;
        if (!is_asm && intrinsic_bakes_in(callee, i)) continue;
        if (!trace_value(trace, arguments[i], &input)) return false;
        list_add(trace->arena, &inputs, input);
    }
    size_t count = strlen(instruction.outputs);
    unsigned *order = arena_new(trace->memory.arena, unsigned, count);
    Step step;
    if (!step_make(trace->arena, instruction, inputs, &step, order, trace->error)) return false;
    list_add(trace->arena, &trace->lowered.steps, step);

    LLVMTypeRef type = LLVMTypeOf(call);
    Datum *outputs = arena_new(trace->memory.arena, Datum, count + 1);
    for (unsigned i = 0; i < count; i++) {
        Machine wanted = machine_of(aggregate_size(type) ? LLVMStructGetTypeAtIndex(type, i) : type);
        outputs[i] = datum_of((Value){.source = SOURCE_OUTPUT,
                                      .index = trace->output_count + order[i],
                                      .machine = machine_of_constraint(instruction.outputs[i])});
        if (wanted == MACHINE_COUNT || !value_fit(&outputs[i].value, wanted))
            return fail(trace->error, "an output of its asm does not fit the constraint \"=%c\"",
                        instruction.outputs[i]);
    }
    trace->output_count += (unsigned)count;
    *result = aggregate_size(type) ? (Datum){.kind = DATUM_AGGREGATE, .fields = outputs} : outputs[0];
    return true;
}

static void note_store(Trace *trace, Datum address) {
    trace->has_stored |= address.kind == DATUM_ADDRESS && address.object->is_callers;
}

static bool run_call(Trace *trace, LLVMValueRef call, Datum *arguments, Datum *result) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *name = name_of(callee);
    if (LLVMIsAInlineAsm(callee) || starts_with(name, "llvm.nvvm."))
        return run_asm(trace, call, arguments, result);
    if (starts_with(name, "llvm.lifetime.")) return true;
    bool is_copy = starts_with(name, "llvm.memcpy.") || starts_with(name, "llvm.memmove.");
    if ((is_copy || starts_with(name, "llvm.memset.")) && is_constant(arguments[2]) &&
        arguments[2].value.bits <= MOST_FIELDS) {
        note_store(trace, arguments[0]);
        if (is_copy)
            return check(trace,
                         memory_copy(&trace->memory, arguments[0], arguments[1], arguments[2].value.bits));
        LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetValueContext(call));
        for (uint64_t i = 0; i < arguments[2].value.bits; i++, arguments[0].offset++)
            if (!check(trace, memory_store(&trace->memory, arguments[0], byte, arguments[1]))) return false;
        return true;
    }
    /* __float_as_uint and its like, which are in libdevice. */
    if (starts_with(name, "__nv_") && strstr(name, "_as_") && LLVMGetNumArgOperands(call) == 1) {
        Machine machine = machine_of(LLVMTypeOf(call));
        *result = datum_of((Value){0});
        if (!trace_value(trace, arguments[0], &result->value)) return false;
        if (machine != MACHINE_COUNT && value_convert(&result->value, CONVERT_BITCAST, machine)) return true;
    }
    trace->is_undefined = LLVMIsAFunction(callee) &&
                          LLVMGetEnumAttributeAtIndex(callee, WHOLE_FUNCTION, attribute_kind("noreturn"));
    if (trace->depth == 1 && LLVMIsAFunction(callee) && LLVMIsDeclaration(callee))
        return fail(trace->error, "it is declared, but not defined. Give it a body, or make it static");
    if (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee) ||
        LLVMCountParams(callee) != LLVMGetNumArgOperands(call))
        return fail(trace->error,
                    "it calls %s, which is neither inline asm nor an nvvm intrinsic. Do that in the caller",
                    *name ? demangle(trace->arena, name) : "through a pointer");

    const char *shim = strstr(name, SHIM);
    if (shim) {
        shim += strlen(SHIM);
        trace->lowered.shim = copy_bytes(trace->arena, shim, strspn(shim, "abcdefghijklmnopqrstuvwxyz_"));
    }
    /* A struct that is passed by value arrives as the address of a copy. */
    unsigned by_value = attribute_kind("byval");
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, i + 1, by_value);
        if (!attribute) continue;
        Datum copy = memory_allocate(&trace->memory);
        uint64_t size = LLVMABISizeOfType(trace->memory.layout, LLVMGetTypeAttributeValue(attribute));
        if (!check(trace, memory_copy(&trace->memory, copy, arguments[i], size))) return false;
        arguments[i] = copy;
    }
    return trace_call(trace, callee, arguments, result);
}

static bool run_address(Trace *trace, LLVMValueRef instruction, const Datum *operands, Datum *result) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(instruction);
    *result = operands[0];
    for (int i = 1; i < LLVMGetNumOperands(instruction); i++) {
        if (result->kind != DATUM_ADDRESS || !is_constant(operands[i]))
            return fail(trace->error, "it computes an address. Do that in the asm, or in the caller");
        uint64_t index = (uint64_t)value_signed(&operands[i].value);
        if (i == 1)
            result->offset += index * LLVMABISizeOfType(trace->memory.layout, type);
        else
            type = aggregate_field(&trace->memory, type, index, result);
    }
    return true;
}

static bool need_constant(Trace *trace, LLVMValueRef branch, Datum condition) {
    if (is_constant(condition)) return true;
    if (condition.kind == DATUM_VALUE && condition.value.source == SOURCE_PARAMETER) {
        trace->branch = branch;
        trace->condition = condition.value;
    }
    return fail(
        trace->error,
        "it branches on a value that is known only at run time. A wrapper may switch on one argument");
}

static bool run_branch(Trace *trace, Frame *frame, LLVMValueRef branch) {
    frame->next = LLVMGetSuccessor(branch, 0);
    bool is_switch = LLVMIsASwitchInst(branch);
    if (!is_switch && !LLVMIsConditional(branch)) return true;
    Datum condition;
    if (!evaluate(trace, frame, is_switch ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch),
                  &condition) ||
        !need_constant(trace, branch, condition))
        return false;
    for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++)
        if (condition.value.bits ==
            (is_switch ? LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(branch, i)) : 0))
            frame->next = LLVMGetSuccessor(branch, i);
    return true;
}

static bool run_operator(Trace *trace, LLVMValueRef instruction, const Datum *operands, Datum *result) {
    static const LLVMOpcode casts[] = {LLVMTrunc, LLVMZExt,   LLVMSExt,   LLVMBitCast, LLVMFPTrunc,
                                       LLVMFPExt, LLVMFPToUI, LLVMFPToSI, LLVMUIToFP,  LLVMSIToFP};
    _Static_assert(COUNT(casts) == CONVERT_NONZERO, "one for each ConversionKind");
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    Machine machine = machine_of(LLVMTypeOf(instruction));
    *result = datum_of((Value){0});
    Value *value = &result->value, right;
    if (machine != MACHINE_COUNT && LLVMGetNumOperands(instruction)) {
        if (!trace_value(trace, operands[0], value)) return false;
        if ((opcode == LLVMPtrToInt || opcode == LLVMIntToPtr) && value_fit(value, machine)) return true;
        for (ConversionKind kind = CONVERT_TRUNC; kind < CONVERT_NONZERO; kind++)
            if (opcode == casts[kind] && value_convert(value, kind, machine)) return true;
        if (LLVMGetNumOperands(instruction) == 2 && trace_value(trace, operands[1], &right) &&
            fold(instruction, *value, right, value))
            return true;
    }
    if (opcode == LLVMICmp)
        return fail(trace->error,
                    "it compares values. Write a `switch` on one argument, or compare in the asm");
    Strings words = split(trace->memory.arena,
                          take_message(trace->memory.arena, LLVMPrintValueToString(instruction)), " ");
    return fail(
        trace->error,
        "its `%s` is more than an instruction or a conversion. Move it into the asm, or to the caller",
        words.items[words.count > 2 && equal(words.items[1], "=") ? 2 : 0]);
}

static bool run_instruction(Trace *trace, Frame *frame, LLVMValueRef instruction, Datum *result) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMBr || opcode == LLVMSwitch) return run_branch(trace, frame, instruction);
    for (unsigned i = 0; opcode == LLVMPHI && i < LLVMCountIncoming(instruction); i++)
        if (LLVMGetIncomingBlock(instruction, i) == frame->previous)
            return evaluate(trace, frame, LLVMGetIncomingValue(instruction, i), result);

    unsigned count =
        opcode == LLVMCall ? LLVMGetNumArgOperands(instruction) : (unsigned)LLVMGetNumOperands(instruction);
    Datum few[3] = {0}, *operands = count <= COUNT(few) ? few : arena_new(trace->memory.arena, Datum, count);
    for (unsigned i = 0; i < count; i++)
        if (!evaluate(trace, frame, LLVMGetOperand(instruction, i), &operands[i])) return false;

    switch (opcode) {
    case LLVMAlloca: *result = memory_allocate(&trace->memory); return true;
    case LLVMLoad:
        return check(trace, memory_load(&trace->memory, operands[0], LLVMTypeOf(instruction), result));
    case LLVMStore:
        note_store(trace, operands[1]);
        return check(trace, memory_store(&trace->memory, operands[1],
                                         LLVMTypeOf(LLVMGetOperand(instruction, 0)), operands[0]));
    case LLVMGetElementPtr: return run_address(trace, instruction, operands, result);
    case LLVMCall: return run_call(trace, instruction, operands, result);
    case LLVMUnreachable: trace->is_undefined = true; return fail(trace->error, "it does not return");
    case LLVMRet: *result = operands[0]; return true;
    case LLVMSelect:
        *result = operands[is_constant(operands[0]) && operands[0].value.bits ? 1 : 2];
        return need_constant(trace, instruction, operands[0]);
    case LLVMExtractValue:
        *result = operands[0];
        for (unsigned i = 0; i < LLVMGetNumIndices(instruction) && result->kind == DATUM_AGGREGATE; i++)
            *result = result->fields[LLVMGetIndices(instruction)[i]];
        return true;
    default: return run_operator(trace, instruction, operands, result);
    }
}

/* Follows the code of the probe's own file, and not that of the headers which it calls into. */
static void note_place(Trace *trace, LLVMValueRef instruction) {
    if (trace->depth < 2 || !LLVMGetDebugLocLine(instruction)) return;
    unsigned size;
    const char *file = LLVMGetDebugLocFilename(instruction, &size);
    if (!trace->place.file || !ends_with(trace->place.file, copy_bytes(trace->memory.arena, file, size)))
        return;
    trace->place.line = LLVMGetDebugLocLine(instruction);
    trace->place.column = LLVMGetDebugLocColumn(instruction);
}

bool trace_call(Trace *trace, LLVMValueRef function, const Datum *arguments, Datum *result) {
    Frame frame = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        list_add(trace->memory.arena, &frame.locals, (Local){LLVMGetParam(function, i), arguments[i]});
    trace->depth++;
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); at;) {
        if (trace->depth > MOST_DEPTH || ++trace->fuel > MOST_INSTRUCTIONS)
            return fail(trace->error, "it loops or recurses too far to be a few instructions");
        note_place(trace, at);
        *result = (Datum){0};
        if (!run_instruction(trace, &frame, at, result)) return false;
        if (result->kind != DATUM_UNDEFINED || LLVMGetFirstUse(at))
            list_add(trace->memory.arena, &frame.locals, (Local){at, *result});
        if (frame.next) frame.previous = LLVMGetInstructionParent(at);
        at = frame.next ? LLVMGetFirstInstruction(frame.next) : LLVMGetNextInstruction(at);
        frame.next = NULL;
    }
    trace->depth--;
    return true;
}
