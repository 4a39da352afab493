#include "survey/device/operations.h"

#include "ptx/template.h"
#include "toolchain/llvm/demangle.h"
#include "toolchain/llvm/instruction.h"
#include "toolchain/llvm/module.h"

#include <string.h>

const char *const operation_kind_names[OPERATION_KIND_COUNT] = {"intrinsic", "asm", "libdevice", "call",
                                                                "instruction"};

static void read_callee(Arena *arena, LLVMValueRef callee, Operation *operation) {
    if (LLVMIsAInlineAsm(callee)) {
        size_t size;
        const char *bytes = LLVMGetInlineAsmAsmString(callee, &size);
        operation->kind = OPERATION_ASM;
        operation->template = template_from_llvm(arena, copy_bytes(arena, bytes, size));
        bytes = LLVMGetInlineAsmConstraintString(callee, &size);
        operation->constraints = copy_bytes(arena, bytes, size);
        operation->name = template_opcode(arena, operation->template);
        operation->is_volatile = LLVMGetInlineAsmHasSideEffects(callee);
        return;
    }
    operation->name = demangle(arena, name_of(callee));
    operation->kind = starts_with(operation->name, "llvm.")   ? OPERATION_INTRINSIC
                      : starts_with(operation->name, "__nv_") ? OPERATION_LIBDEVICE
                                                              : OPERATION_CALL;
}

static Strings constants_of(Arena *arena, LLVMValueRef instruction) {
    Strings constants = {0};
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!LLVMIsAConstantInt(operand) && !LLVMIsAConstantFP(operand)) continue;
        list_add(arena, &constants,
                 format(arena, "operand %u = %s", i, take_message(arena, LLVMPrintValueToString(operand))));
    }
    return constants;
}

static Operations read_function(Arena *arena, LLVMValueRef function) {
    Operations operations = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            Operation operation = {OPERATION_INSTRUCTION, .name = instruction_name(arena, at)};
            if (LLVMIsACallInst(at)) read_callee(arena, LLVMGetCalledValue(at), &operation);
            if (!operation.name || is_annotation(operation.name)) continue;
            operation.constants = constants_of(arena, at);
            list_add(arena, &operations, operation);
        }
    }
    return operations;
}

bool operations_read(Arena *arena, const char *ir, Strings symbols, Operations *operations, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module;
    bool ok =
        module_parse(context, "clang's IR", &(Text){.bytes = (char *)ir, .size = strlen(ir)}, &module, error);
    for (size_t i = 0; ok && i < symbols.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, symbols.items[i]);
        if (function) operations[i] = read_function(arena, function);
    }
    LLVMContextDispose(context);
    return ok;
}
