/* The parts of LLVM's C API that differ between the versions which texprobe builds with, 21 to 23. No other
 * file tests LLVM's version. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_VERSIONS_H
#define TEXPROBE_TOOLCHAIN_LLVM_VERSIONS_H

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>

/* Whether it is a `br`. One that is conditional has two successors. */
static inline bool is_branch(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
#if LLVM_VERSION_MAJOR >= 23
    return opcode == LLVMUncondBr || opcode == LLVMCondBr;
#else
    return opcode == LLVMBr;
#endif
}

/* The constant that leads a `switch` to that successor. Successor 0 is the default, and has none. */
static inline LLVMValueRef switch_case_value(LLVMValueRef instruction, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(instruction, successor);
#else
    return LLVMGetOperand(instruction, 2 * successor);
#endif
}

/* Reads bitcode or text, and frees the buffer either way. On failure the caller frees `message`. */
static inline bool parse_and_free(LLVMContextRef context, LLVMMemoryBufferRef buffer, LLVMModuleRef *module,
                                  char **message) {
#if LLVM_VERSION_MAJOR >= 22
    bool failed = LLVMParseIRInContext2(context, buffer, module, message);
    LLVMDisposeMemoryBuffer(buffer);
    return !failed;
#else
    return !LLVMParseIRInContext(context, buffer, module, message);
#endif
}

#endif
