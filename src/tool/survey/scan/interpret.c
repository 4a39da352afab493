#include "survey/scan/interpret.h"

#include "catalog/value.h"
#include "survey/scan/effect.h"
#include "survey/scan/fold.h"
#include "survey/scan/step.h"
#include "toolchain/llvm/demangle.h"
#include "toolchain/llvm/intrinsic.h"
#include "toolchain/llvm/versions.h"
#include "util/file.h"

#include <string.h>

#define SHIM "texprobe_shim_"
#define LACKING "texprobe_lacking" /* see probes/call.cuh */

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
        return ok && trace_check(trace, memory_store(&trace->memory, *result,
                                                     LLVMGlobalGetValueType(constant), contents));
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

static bool is_constant(Datum datum) {
    return datum.kind == DATUM_VALUE && datum.value.source == SOURCE_CONSTANT &&
           !datum.value.conversion_count;
}

static bool run_memset(Trace *trace, LLVMValueRef call, const Datum *arguments) {
    Datum bytes = memory_allocate(&trace->memory);
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetValueContext(call));
    for (Datum at = bytes; at.offset < arguments[2].value.bits; at.offset++)
        memory_store(&trace->memory, at, byte, arguments[1]);
    return effect_copy(trace, call, arguments[0], bytes, arguments[2].value.bits);
}

static bool run_intrinsic(Trace *trace, LLVMValueRef call, const char *name, const Datum *arguments,
                          Datum *result) {
    if (starts_with(name, "llvm.lifetime.") || equal(name, "llvm.assume")) return true;
    if (starts_with(name, "llvm.expect.")) {
        *result = arguments[0];
        return true;
    }
    if (!starts_with(name, "llvm.mem")) return effect_step(trace, call, arguments, result);
    if (!is_constant(arguments[2]) || arguments[2].value.bits > MOST_FIELDS)
        return fail(trace->error, "it copies or fills more than a few values. Do that in the caller");
    if (starts_with(name, "llvm.memset.")) return run_memset(trace, call, arguments);
    return effect_copy(trace, call, arguments[0], arguments[1], arguments[2].value.bits);
}

static bool run_call(Trace *trace, LLVMValueRef call, Datum *arguments, Datum *result) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *name = name_of(callee);
    if (LLVMIsAInlineAsm(callee)) return effect_step(trace, call, arguments, result);
    if (starts_with(name, "llvm.")) return run_intrinsic(trace, call, name, arguments, result);
    /* __float_as_uint and its like, which are in libdevice. */
    if (starts_with(name, "__nv_") && strstr(name, "_as_") && LLVMGetNumArgOperands(call) == 1) {
        Machine machine = machine_of(LLVMTypeOf(call));
        *result = datum_of((Value){0});
        if (!trace_value(trace, arguments[0], &result->value)) return false;
        if (machine != MACHINE_COUNT && value_convert(&result->value, CONVERT_BITCAST, machine)) return true;
    }
    if (strstr(name, LACKING) && starts_with(demangle(trace->arena, name), LACKING " ")) {
        trace->uses_header = true;
        const char *called = demangle(trace->arena, name) + strlen(LACKING " ");
        return fail(
            trace->error,
            "it calls %.*s, which clang lacks. Check the name, and make that call in a function by itself",
            (int)strcspn(called, "<"), called);
    }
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
        if (!trace_may_read(trace, arguments[i]) ||
            !trace_check(trace, memory_copy(&trace->memory, copy, arguments[i], size)))
            return false;
        arguments[i] = copy;
    }
    return interpret_call(trace, callee, arguments, result);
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

/* Makes `tested` a constant, given that the code asks whether it is `constant`. */
static bool decide(Trace *trace, Datum tested, uint64_t constant, Value *result) {
    if (!trace_value(trace, tested, result)) return false;
    if (is_constant(tested)) return true;
    if (trace->choice->selector < 0) trace->choice->place = trace->place;
    if (!choice_note(trace->choice, &trace->lowered, &tested.value, constant, trace->error)) return false;
    *result = choice_evaluate(trace->choice, &tested.value);
    return true;
}

/* A `br` is a switch whose one case is 0. */
static bool run_branch(Trace *trace, Frame *frame, LLVMValueRef branch) {
    frame->next = LLVMGetSuccessor(branch, 0);
    bool is_switch = LLVMIsASwitchInst(branch);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++) {
        uint64_t constant = is_switch ? LLVMConstIntGetZExtValue(switch_case_value(branch, i)) : 0;
        Datum tested;
        Value value;
        if (!evaluate(trace, frame, is_switch ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch),
                      &tested) ||
            !decide(trace, tested, constant, &value))
            return false;
        if (value.bits == constant) frame->next = LLVMGetSuccessor(branch, i);
    }
    return true;
}

/* Whether it asks if a value is some constant: `==`, `!=`, or the `xor` with which clang writes `!`. */
static bool is_test(LLVMValueRef instruction) {
    if (!LLVMIsAICmpInst(instruction))
        return LLVMGetInstructionOpcode(instruction) == LLVMXor &&
               machine_of(LLVMTypeOf(instruction)) == MACHINE_I1;
    return LLVMGetICmpPredicate(instruction) == LLVMIntEQ || LLVMGetICmpPredicate(instruction) == LLVMIntNE;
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
    if (is_test(instruction) && is_constant(operands[0]) != is_constant(operands[1])) {
        size_t known = is_constant(operands[1]);
        return decide(trace, operands[!known], operands[known].value.bits, value) &&
               fold(instruction, *value, operands[known].value, value);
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

/* Two addresses in one object compare as their offsets do. A loop over an array asks that. */
static bool run_comparison(Trace *trace, LLVMValueRef comparison, Datum *operands, Datum *result) {
    if (operands[0].kind == DATUM_ADDRESS && operands[1].kind == DATUM_ADDRESS &&
        operands[0].object == operands[1].object)
        for (size_t i = 0; i < 2; i++)
            operands[i] = datum_of(value_constant(MACHINE_I64, operands[i].offset));
    return run_operator(trace, comparison, operands, result);
}

static bool run_select(Trace *trace, const Datum *operands, Datum *result) {
    Value condition;
    if (!decide(trace, operands[0], 0, &condition)) return false;
    *result = operands[condition.bits ? 1 : 2];
    return true;
}

static bool run_instruction(Trace *trace, Frame *frame, LLVMValueRef instruction, Datum *result) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (is_branch(instruction) || opcode == LLVMSwitch) return run_branch(trace, frame, instruction);
    for (unsigned i = 0; opcode == LLVMPHI && i < LLVMCountIncoming(instruction); i++)
        if (LLVMGetIncomingBlock(instruction, i) == frame->previous)
            return evaluate(trace, frame, LLVMGetIncomingValue(instruction, i), result);

    if (opcode == LLVMCallBr)
        return fail(trace->error, "it has an `asm goto`, which nvcc lacks. Branch inside the asm");

    unsigned count = operation_input_count(instruction);
    Datum few[3] = {0}, *operands = count <= COUNT(few) ? few : arena_new(trace->memory.arena, Datum, count);
    for (unsigned i = 0; i < count; i++)
        if (!evaluate(trace, frame, LLVMGetOperand(instruction, i), &operands[i])) return false;

    switch (opcode) {
    case LLVMAlloca: *result = memory_allocate(&trace->memory); return true;
    case LLVMLoad: return effect_load(trace, instruction, operands, result);
    case LLVMStore: return effect_store(trace, instruction, operands);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
    case LLVMAddrSpaceCast: return effect_step(trace, instruction, operands, result);
    case LLVMGetElementPtr: return run_address(trace, instruction, operands, result);
    case LLVMCall: return run_call(trace, instruction, operands, result);
    case LLVMUnreachable: trace->is_undefined = true; return fail(trace->error, "it does not return");
    case LLVMRet: *result = operands[0]; return true;
    case LLVMICmp: return run_comparison(trace, instruction, operands, result);
    case LLVMSelect: return run_select(trace, operands, result);
    case LLVMExtractValue:
        *result = operands[0];
        for (unsigned i = 0; i < LLVMGetNumIndices(instruction) && result->kind == DATUM_AGGREGATE; i++)
            *result = result->fields[LLVMGetIndices(instruction)[i]];
        return true;
    default: return run_operator(trace, instruction, operands, result);
    }
}

/* The place follows the code of the probe's own file, and not that of the headers which it calls into. Some
 * of clang's have no line tables. */
static void note_place(Trace *trace, LLVMValueRef instruction) {
    unsigned size = 0;
    const char *file = LLVMGetDebugLocLine(instruction) ? LLVMGetDebugLocFilename(instruction, &size) : "";
    file = copy_bytes(trace->memory.arena, file, size);
    bool is_own = *file && trace->place.file && ends_with(trace->place.file, file);
    trace->is_in_header = trace->depth > 2 && !is_own;
    trace->is_in_clangs_header = starts_with(path_name(file), "__clang_cuda");
    if (trace->depth < 2 || !is_own) return;
    trace->place.line = LLVMGetDebugLocLine(instruction);
    trace->place.column = LLVMGetDebugLocColumn(instruction);
}

bool interpret_call(Trace *trace, LLVMValueRef function, const Datum *arguments, Datum *result) {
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
