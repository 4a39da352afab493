/* Each operation is copied into a function of its own, between the marks that ptx/lift.h reads. A 64-bit
 * input is a parameter that a mark then names: LLVM's back end may crash on a handle that was not loaded. */
#include "toolchain/llvm/intrinsic.h"

#include "ptx/lift.h"
#include "ptx/template.h"
#include "toolchain/llvm/isolate.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define PREFIX "llvm.nvvm."

typedef struct {
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LIST(Instruction) instructions; /* one for each function of the module */
} Harness;

static Harness harness_open(Arena *arena, LLVMContextRef context) {
    return (Harness){.arena = arena,
                     .context = context,
                     .module = LLVMModuleCreateWithNameInContext("intrinsics", context),
                     .builder = LLVMCreateBuilderInContext(context)};
}

static void harness_close(Harness *harness) {
    LLVMDisposeBuilder(harness->builder);
    LLVMDisposeModule(harness->module);
}

static LLVMAttributeRef attribute_of(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

/* NULL unless the operation calls a function. */
static LLVMValueRef intrinsic_of(LLVMValueRef operation) {
    return LLVMIsACallInst(operation) ? LLVMIsAFunction(LLVMGetCalledValue(operation)) : NULL;
}

bool intrinsic_bakes_in(LLVMValueRef operation, unsigned operand) {
    return intrinsic_of(operation) && attribute_of(intrinsic_of(operation), operand + 1, "immarg");
}

unsigned operation_input_count(LLVMValueRef operation) {
    return LLVMIsACallInst(operation) ? LLVMGetNumArgOperands(operation)
                                      : (unsigned)LLVMGetNumOperands(operation);
}

int operation_address(LLVMValueRef operation) {
    if (LLVMIsAStoreInst(operation)) return 1;
    return LLVMIsALoadInst(operation) || LLVMIsAAtomicRMWInst(operation) ||
                   LLVMIsAAtomicCmpXchgInst(operation)
               ? 0
               : -1;
}

/* Makes operand `number`, of `type`, if `value` is NULL; else uses `value` as that operand. */
static LLVMValueRef mark(Harness *harness, size_t number, LLVMTypeRef type, LLVMValueRef value,
                         Text *letters) {
    Machine machine = machine_of(type);
    LLVMTypeRef wide = machine < MACHINE_I16 ? LLVMInt16TypeInContext(harness->context) : type;
    if (value) value = LLVMBuildZExtOrBitCast(harness->builder, value, wide, "");
    text_add(letters, "%c", machines[machine].constraint);
    const char *text = format(harness->arena, OPERAND_MARK " %zu, $0;", number);
    const char *constraint = format(harness->arena, "%s%c", value ? "" : "=", machines[machine].constraint);
    LLVMTypeRef signature = value ? LLVMFunctionType(LLVMVoidTypeInContext(harness->context), &wide, 1, false)
                                  : LLVMFunctionType(wide, NULL, 0, false);
    LLVMValueRef comment = LLVMGetInlineAsm(signature, text, strlen(text), constraint, strlen(constraint),
                                            true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef made = LLVMBuildCall2(harness->builder, signature, comment, &value, value ? 1 : 0, "");
    return value ? value : LLVMBuildTruncOrBitCast(harness->builder, made, type, "");
}

static const char *type_text(Arena *arena, LLVMTypeRef type) {
    return take_message(arena, LLVMPrintTypeToString(type));
}

static void describe_effects(LLVMValueRef operation, Instruction *instruction) {
    LLVMValueRef intrinsic = intrinsic_of(operation);
    instruction->is_volatile = instruction->clobbers_memory =
        operation_address(operation) >= 0 || LLVMIsAFenceInst(operation);
    if (!intrinsic) return;
    /* The memory attribute has two bits for each kind of memory; the second pair is for what no code can see.
     */
    enum { INACCESSIBLE_MEMORY = 3 << 2 };
    LLVMAttributeRef memory = attribute_of(intrinsic, WHOLE_FUNCTION, "memory");
    uint64_t effects = memory ? LLVMGetEnumAttributeValue(memory) : UINT64_MAX;
    instruction->is_volatile = effects || attribute_of(intrinsic, WHOLE_FUNCTION, "convergent");
    instruction->clobbers_memory = effects & ~(uint64_t)INACCESSIBLE_MEMORY;
}

typedef LIST(LLVMTypeRef) Types;

static Types output_types(Arena *arena, LLVMValueRef operation) {
    LLVMTypeRef type = LLVMTypeOf(operation);
    Types types = {0};
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    for (unsigned i = 0; is_struct && i < LLVMCountStructElementTypes(type); i++)
        list_add(arena, &types, LLVMStructGetTypeAtIndex(type, i));
    if (!is_struct && LLVMGetTypeKind(type) != LLVMVoidTypeKind) list_add(arena, &types, type);
    return types;
}

static bool have_registers(Types types) {
    FOR_EACH(type, types) {
        if (machine_of(*type) == MACHINE_COUNT) return false;
    }
    return true;
}

/* Whether each is a register's own type, so that the asm's operands are the intrinsic's. */
static bool are_registers(Types types) {
    FOR_EACH(type, types) {
        if (machine_of(*type) < MACHINE_I16 || LLVMGetTypeKind(*type) == LLVMPointerTypeKind) return false;
    }
    return true;
}

static void describe_intrinsic(Arena *arena, LLVMValueRef call, Types inputs, Instruction *instruction) {
    Strings parameters = {0};
    FOR_EACH(type, inputs) list_add(arena, &parameters, type_text(arena, *type));
    instruction->intrinsic = format(arena, "%s", name_of(intrinsic_of(call)));
    instruction->declaration = format(arena, "declare %s @%s(%s)", type_text(arena, LLVMTypeOf(call)),
                                      instruction->intrinsic, join(arena, parameters, ", "));
}

/* Returns the copy, whose inputs are marked, in a new function. */
static LLVMValueRef add_copy(Harness *harness, LLVMValueRef operation, int64_t offset, Types inputs,
                             size_t first, Text *letters) {
    LLVMContextRef context = harness->context;
    LLVMValueRef function = LLVMAddFunction(
        harness->module, format(harness->arena, "harness_%zu", harness->instructions.count),
        LLVMFunctionType(LLVMVoidTypeInContext(context), inputs.items, (unsigned)inputs.count, false));
    LLVMPositionBuilderAtEnd(harness->builder, LLVMAppendBasicBlockInContext(context, function, ""));
    LLVMValueRef copy = LLVMInstructionClone(operation), intrinsic = intrinsic_of(operation);
    LLVMValueRef distance = LLVMConstInt(LLVMInt64TypeInContext(context), (uint64_t)offset, true);
    LLVMInstructionSetDebugLoc(copy, NULL);
    for (unsigned i = 0; i < inputs.count; i++) {
        if (intrinsic_bakes_in(operation, i)) continue;
        LLVMValueRef loaded =
            inputs.items[i] == LLVMInt64TypeInContext(context) ? LLVMGetParam(function, i) : NULL;
        LLVMValueRef input = mark(harness, first + letters->size, inputs.items[i], loaded, letters);
        if ((int)i == operation_address(operation) && offset)
            input = LLVMBuildGEP2(harness->builder, LLVMInt8TypeInContext(context), input, &distance, 1, "");
        LLVMSetOperand(copy, i, input);
    }
    if (intrinsic)
        LLVMSetOperand(
            copy, (unsigned)LLVMGetNumOperands(copy) - 1,
            LLVMAddFunction(harness->module, name_of(intrinsic), LLVMGlobalGetValueType(intrinsic)));
    LLVMInsertIntoBuilder(harness->builder, copy);
    return copy;
}

static bool harness_add(Harness *harness, LLVMValueRef operation, int64_t offset) {
    Arena *arena = harness->arena;
    Types outputs = output_types(arena, operation), inputs = {0};
    for (unsigned i = 0; i < operation_input_count(operation); i++)
        list_add(arena, &inputs, LLVMTypeOf(LLVMGetOperand(operation, i)));
    if (!have_registers(outputs) || !have_registers(inputs)) return false;

    Text input_letters = {.arena = arena}, output_letters = {.arena = arena};
    LLVMValueRef copy = add_copy(harness, operation, offset, inputs, outputs.count, &input_letters);
    bool is_struct = LLVMGetTypeKind(LLVMTypeOf(copy)) == LLVMStructTypeKind;
    for (unsigned i = 0; i < outputs.count; i++)
        mark(harness, i, outputs.items[i],
             is_struct ? LLVMBuildExtractValue(harness->builder, copy, i, "") : copy, &output_letters);
    LLVMBuildRetVoid(harness->builder);

    Instruction instruction = {.outputs = text_string(&output_letters),
                               .inputs = text_string(&input_letters)};
    describe_effects(operation, &instruction);
    if (intrinsic_of(operation) && are_registers(outputs) && are_registers(inputs) &&
        input_letters.size == inputs.count)
        describe_intrinsic(arena, operation, inputs, &instruction);
    list_add(arena, &harness->instructions, instruction);
    return true;
}

/* Sets each instruction's template, or leaves it NULL if its code is no straight line. */
static bool harness_lower(Harness *harness, const char *arch, const char *features, Error *error) {
    Arena *arena = harness->arena;
    const char *ptx;
    if (!module_to_ptx(arena, harness->module, arch, features, &ptx, error)) return false;
    PtxModule module = ptx_read_module(arena, ptx);
    for (size_t i = 0; i < harness->instructions.count; i++) {
        Instruction *instruction = &harness->instructions.items[i];
        const PtxFunction *function = ptx_function(&module, format(arena, "harness_%zu", i));
        if (!function) return fail(error, "LLVM's PTX for an intrinsic has no function");
        Lifted lifted = ptx_lift(arena, function, strlen(instruction->outputs));
        instruction->template = lifted.template;
        for (unsigned k = 0; lifted.instruction_count > 1 && instruction->outputs[k]; k++)
            list_add(arena, &instruction->early_clobbers, k);
    }
    return true;
}

static const char *operation_name(LLVMValueRef operation) {
    return intrinsic_of(operation) ? name_of(intrinsic_of(operation)) : "its access to memory";
}

typedef struct {
    Harness harness;
    LLVMValueRef operation;
} Request;

static bool request_open(Arena *arena, LLVMValueRef operation, int64_t offset, Request *request,
                         Error *error) {
    *request = (Request){harness_open(arena, LLVMGetValueContext(operation)), operation};
    return harness_add(&request->harness, operation, offset) ||
           fail(error, "%s takes or returns a type that inline asm has no register for",
                operation_name(operation));
}

static bool lower_request(Arena *arena, const void *argument, void *result, Error *error) {
    Request request = *(const Request *)argument;
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(request.operation));
    request.harness.arena = arena;
    if (!harness_lower(&request.harness, string_attribute(arena, caller, "target-cpu"),
                       string_attribute(arena, caller, "target-features"), error))
        return false;
    *(Instruction *)result = request.harness.instructions.items[0];
    return request.harness.instructions.items[0].template ||
           fail(error, "%s is not a straight line of instructions", operation_name(request.operation));
}

bool intrinsic_to_asm(Arena *arena, LLVMValueRef call, Instruction *instruction, Error *error) {
    Request request;
    bool ok =
        request_open(arena, call, 0, &request, error) && lower_request(arena, &request, instruction, error);
    harness_close(&request.harness);
    return ok;
}

bool operation_to_asm(Arena *arena, NameSet *known, LLVMValueRef operation, int64_t offset,
                      Instruction *instruction, Error *error) {
    Request request;
    bool ok = request_open(arena, operation, offset, &request, error);
    const char *key = take_message(arena, LLVMPrintModuleToString(request.harness.module));
    const Instruction *found = name_set_find(known, key);
    if (ok && !found) {
        Instruction *lowered = arena_new(arena, Instruction, 1);
        ok = run_isolated(arena, lower_request, &request, lowered, sizeof *lowered, error);
        if (ok) name_set_claim(arena, known, key, lowered);
        found = lowered;
    }
    harness_close(&request.harness);
    if (ok) *instruction = *found;
    return ok;
}

static bool is_nvvm(unsigned id, const char **name) {
    size_t size;
    *name = LLVMIntrinsicIsOverloaded(id) ? NULL : LLVMIntrinsicGetName(id, &size);
    return !*name || starts_with(*name, PREFIX);
}

static void add_intrinsic(Harness *harness, LLVMValueRef intrinsic) {
    unsigned count = LLVMCountParams(intrinsic);
    LLVMValueRef *zeros = arena_new(harness->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) zeros[i] = LLVMConstNull(LLVMTypeOf(LLVMGetParam(intrinsic, i)));
    LLVMClearInsertionPosition(harness->builder);
    LLVMValueRef call =
        LLVMBuildCall2(harness->builder, LLVMGlobalGetValueType(intrinsic), intrinsic, zeros, count, "");
    harness_add(harness, call, 0);
    LLVMDeleteInstruction(call);
}

/* LLVM numbers a target's intrinsics in a row, so any one of them leads to the rest. */
static void add_texture_intrinsics(Harness *harness, LLVMModuleRef calls) {
    static const char anchor[] = PREFIX "read.ptx.sreg.tid.x";
    const char *name;
    unsigned id = LLVMLookupIntrinsicID(anchor, strlen(anchor));
    while (is_nvvm(id - 1, &name)) id--;
    for (; is_nvvm(id, &name); id++)
        if (name && ptx_operation(name + strlen(PREFIX)))
            add_intrinsic(harness, LLVMGetIntrinsicDeclaration(calls, id, NULL, 0));
}

bool intrinsics_match(Arena *arena, Catalog *catalog, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    Harness harness = harness_open(arena, context);
    add_texture_intrinsics(&harness, LLVMModuleCreateWithNameInContext("declarations", context));
    bool ok = harness_lower(&harness, "sm_90", "+ptx80", error);
    harness_close(&harness);
    LLVMContextDispose(context);

    FOR_EACH(lowered, harness.instructions) {
        PtxInstruction parsed;
        if (!lowered->template || !template_parse(arena, lowered->template, &parsed)) continue;
        const char *template = template_print(arena, &parsed);
        FOR_EACH(at, catalog->instructions) {
            Instruction *instruction = *at;
            if (instruction->intrinsic || !equal(instruction->template, template) ||
                !equal(instruction->outputs, lowered->outputs) ||
                !equal(instruction->inputs, lowered->inputs))
                continue;
            instruction->intrinsic = lowered->intrinsic;
            instruction->declaration = lowered->declaration;
        }
    }
    return ok;
}
