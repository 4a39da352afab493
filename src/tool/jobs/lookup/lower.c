#include "jobs/lookup/lower.h"

#include "jobs/lookup/describe.h"
#include "ptx/template.h"
#include "toolchain/llvm/intrinsic.h"
#include "toolchain/llvm/isolate.h"

#include <string.h>

typedef struct {
    const char *name, *arch;
} Request;

bool llvm_has_intrinsic(const char *name) {
    return starts_with(name, "llvm.") && LLVMLookupIntrinsicID(name, strlen(name));
}

bool llvm_has_overloaded(const char *name) {
    return llvm_has_intrinsic(name) && LLVMIntrinsicIsOverloaded(LLVMLookupIntrinsicID(name, strlen(name)));
}

static void set_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                            LLVMCreateStringAttribute(LLVMGetValueContext(function), key,
                                                      (unsigned)strlen(key), value, (unsigned)strlen(value)));
}

/* A call with zeros for its arguments, in a function of its own. */
static LLVMValueRef make_call(Arena *arena, LLVMModuleRef module, LLVMValueRef intrinsic, const char *arch) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef caller =
        LLVMAddFunction(module, "caller", LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false));
    set_attribute(caller, "target-cpu", arch);
    set_attribute(caller, "target-features", BACK_END_FEATURES);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, caller, ""));
    unsigned count = LLVMCountParams(intrinsic);
    LLVMValueRef *zeros = arena_new(arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) zeros[i] = LLVMConstNull(LLVMTypeOf(LLVMGetParam(intrinsic, i)));
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, zeros, count, "");
}

static bool lower(Arena *arena, const void *argument, void *result, Error *error) {
    const Request *request = argument;
    unsigned id = LLVMLookupIntrinsicID(request->name, strlen(request->name));
    if (LLVMIntrinsicIsOverloaded(id)) return fail(error, "it has a form for each of many types");
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("intrinsic", LLVMContextCreate());
    LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(module, id, NULL, 0);
    Instruction instruction;
    if (!intrinsic_to_asm(arena, make_call(arena, module, intrinsic, request->arch), &instruction, error))
        return false;
    if (!instruction.intrinsic) return fail(error, "its arguments are not those of its instruction");
    instruction.opcode = template_opcode(arena, instruction.template);
    Answer *answer = result;
    answer->kind = ANSWER_INSTRUCTIONS;
    list_add(arena, &answer->instructions, describe_instruction(arena, &instruction, NULL, NULL));
    return true;
}

bool lower_intrinsic(Arena *arena, const char *name, const char *arch, Answer *answer, Error *error) {
    Request request = {name, arch ? arch : BACK_END_ARCH};
    return run_isolated(arena, lower, &request, answer, sizeof *answer, error) ||
           fail(error, "%s cannot be shown by itself for %s: %s. Inspect a file that calls it.", name,
                request.arch, error->message);
}
