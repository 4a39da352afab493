#include "toolchain/llvm/module.h"

#include "toolchain/llvm/versions.h"
#include "util/progress.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"

static void give_up(const char *reason) {
    complain("LLVM cannot go on: %.500s.", reason);
    _Exit(2);
}

static void give_up_on_target(const char *reason) {
    complain("LLVM cannot go on: %.500s. If the code needs a newer GPU, pass --arch.", reason);
    _Exit(2);
}

bool module_parse(LLVMContextRef context, const char *name, const Text *bytes, LLVMModuleRef *module,
                  Error *error) {
    LLVMInstallFatalErrorHandler(give_up);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text_string(bytes), bytes->size, name, true);
    char *message = NULL;
    bool ok = parse_and_free(context, buffer, module, &message) || fail(error, "%s", message);
    LLVMDisposeMessage(message);
    LLVMResetFatalErrorHandler();
    return ok;
}

static bool open_machine(Arena *arena, const char *arch, const char *features, LLVMTargetMachineRef *machine,
                         Error *error) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMTargetRef target;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(TRIPLE, &target, &message))
        return fail(error, "this LLVM has no NVPTX back end: %s", take_message(arena, message));
    LLVMInstallFatalErrorHandler(give_up_on_target);
    *machine = LLVMCreateTargetMachine(target, TRIPLE, arch, features, LLVMCodeGenLevelLess, LLVMRelocDefault,
                                       LLVMCodeModelDefault);
    return true;
}

static void close_machine(LLVMTargetMachineRef machine) {
    LLVMDisposeTargetMachine(machine);
    LLVMResetFatalErrorHandler();
}

bool module_run_passes(Arena *arena, LLVMModuleRef module, const char *arch, const char *passes,
                       Error *error) {
    LLVMTargetMachineRef machine;
    if (!open_machine(arena, arch, BACK_END_FEATURES, &machine, error)) return false;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true); /* as clang does */
    LLVMErrorRef failure = LLVMRunPasses(module, passes, machine, options);
    if (failure) {
        char *message = LLVMGetErrorMessage(failure);
        error_set(error, "LLVM cannot run %s: %s", passes, message);
        LLVMDisposeErrorMessage(message);
    }
    LLVMDisposePassBuilderOptions(options);
    close_machine(machine);
    return !failure;
}

bool module_to_ptx(Arena *arena, LLVMModuleRef module, const char *arch, const char *features,
                   const char **ptx, Error *error) {
    LLVMTargetMachineRef machine;
    if (!open_machine(arena, arch, features, &machine, error)) return false;
    char *message = NULL;
    LLVMSetTarget(module, TRIPLE);
    LLVMMemoryBufferRef buffer;
    bool ok = !LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer) ||
              fail(error, "LLVM cannot write PTX: %s", take_message(arena, message));
    if (ok) {
        *ptx = copy_bytes(arena, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
        LLVMDisposeMemoryBuffer(buffer);
    }
    close_machine(machine);
    return ok;
}

const char *take_message(Arena *arena, char *message) {
    const char *copy = format(arena, "%s", message);
    LLVMDisposeMessage(message);
    return copy;
}

const char *name_of(LLVMValueRef value) {
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return size ? name : "";
}

unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

const char *string_attribute(Arena *arena, LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
    unsigned size = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &size) : "";
    return copy_bytes(arena, value, size);
}

Machine machine_of(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind: return MACHINE_F32;
    case LLVMDoubleTypeKind: return MACHINE_F64;
    case LLVMPointerTypeKind: return MACHINE_I64;
    case LLVMIntegerTypeKind:
        for (Machine machine = MACHINE_I1; machine <= MACHINE_I64; machine++)
            if (machines[machine].bits == LLVMGetIntTypeWidth(type)) return machine;
        return MACHINE_COUNT;
    default: return MACHINE_COUNT;
    }
}
