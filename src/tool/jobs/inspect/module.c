#include "jobs/inspect/module.h"

#include "jobs/inspect/assembly.h"
#include "jobs/inspect/survival.h"
#include "toolchain/clang.h"
#include "toolchain/llvm/isolate.h"
#include "util/name_set.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

typedef struct {
    FileReport report; /* its path is set once it is worth showing */
    const char *ptx;
    bool has_wrong_declaration;
} Examination;

/* The first that any function has; or `otherwise`. */
static const char *target_attribute(Arena *arena, LLVMModuleRef module, const char *name, const char *sign,
                                    const char *otherwise) {
    FOR_EACH_DEFINITION(function, module) {
        const char *value = string_attribute(arena, function, name);
        if (strstr(value, sign)) return value;
    }
    return otherwise;
}

/* LLVM's parser takes any type for an intrinsic, and a front end that guessed one fails much later. */
static bool check_declarations(Arena *arena, LLVMModuleRef module, Error *error) {
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        unsigned id = LLVMGetIntrinsicID(at);
        if (!id || !starts_with(name_of(at), "llvm.nvvm.") || LLVMIntrinsicIsOverloaded(id)) continue;
        LLVMTypeRef right = LLVMIntrinsicGetType(LLVMGetModuleContext(module), id, NULL, 0);
        if (right == LLVMGlobalGetValueType(at)) continue;
        const char *type = take_message(arena, LLVMPrintTypeToString(right));
        const char *result = take_message(arena, LLVMPrintTypeToString(LLVMGetReturnType(right)));
        return fail(error,
                    "it declares %s as %s, which is not that intrinsic's type. Write:\n  declare %s @%s%s",
                    name_of(at), take_message(arena, LLVMPrintTypeToString(LLVMGlobalGetValueType(at))),
                    result, name_of(at), type + strlen(result) + 1);
    }
    return true;
}

static bool describe_as_it_is(Arena *arena, LLVMModuleRef module, FileReport *report, Error *error) {
    if (!LLVMGetFirstFunction(module) && !LLVMGetFirstGlobal(module) && !LLVMGetFirstNamedMetadata(module))
        return fail(error, "it ends before its first function");
    FOR_EACH_DEFINITION(function, module)
    list_add(arena, &report->functions, describe_function(arena, function));
    return true;
}

static bool add_ptx(Arena *arena, LLVMModuleRef module, Examination *examination, Error *error) {
    FileReport *report = &examination->report;
    const char *ptx,
        *features = target_attribute(arena, module, "target-features", "+ptx", BACK_END_FEATURES);
    const char *version = strstr(features, "+ptx");
    LLVMStripModuleDebugInfo(module);
    if (!module_to_ptx(arena, module, report->arch, copy_bytes(arena, version, strcspn(version, ",")), &ptx,
                       error))
        return false;
    PtxModule read = ptx_read_module(arena, ptx);
    NameSet defined = {0};
    FOR_EACH(function, read.functions) {
        if (function->is_defined) name_set_claim(arena, &defined, function->name, function);
    }
    FOR_EACH(function, report->functions) {
        const PtxFunction *code = name_set_find(&defined, function->symbol);
        if (!code) continue;
        function->ptx = tally_opcodes(arena, code);
        count_merged_fetches(arena, function, &report->warnings);
    }
    examination->ptx = ptx;
    return true;
}

/* The report goes out before the back end runs, so that it outlasts a crash there. */
static bool examine(Arena *arena, const void *argument, void *result, Error *error) {
    const ModuleRequest *request = argument;
    Examination *examination = result;
    bool is_source = request->kind == INPUT_SOURCE;
    /* A whole module that lacks a declaration has been cut short, but a fragment never had them. */
    if (request->kind == INPUT_IR && is_ir_fragment(request->ir.bytes))
        LLVMParseCommandLineOptions(2, (const char *[]){"texprobe", "-allow-incomplete-ir"}, NULL);
    /* For CUDA, clang lets the back end fuse any multiplication with an addition. */
    if (is_source) LLVMParseCommandLineOptions(2, (const char *[]){"texprobe", "-nvptx-fma-level=2"}, NULL);
    LLVMModuleRef module;
    if (!module_parse(LLVMContextCreate(), request->path, &request->ir, &module, error)) return false;
    examination->has_wrong_declaration = !check_declarations(arena, module, error);
    if (examination->has_wrong_declaration) return false;

    const char *arch = request->optimisation.arch
                           ? request->optimisation.arch
                           : target_attribute(arena, module, "target-cpu", "sm_", BACK_END_ARCH);
    FileReport report = {request->path, format(arena, "%s", LLVMGetTarget(module)), arch,
                         .level = request->optimisation.level};
    if (!(is_source ? optimise_and_describe(arena, module, &request->optimisation, &report, error)
                    : describe_as_it_is(arena, module, &report, error)))
        return false;
    examination->report = report;

    char *message;
    if (!is_source && LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return fail(error, "LLVM's verifier refuses the IR: %s", message);
    LLVMModuleRef whole = starts_with(report.target, "nvptx64") ? LLVMCloneModule(module) : NULL;
    return warn_of_dropped(arena, module, arch, &examination->report.warnings, error) &&
           (!whole || add_ptx(arena, whole, examination, error));
}

bool inspect_module(Arena *arena, const ModuleRequest *request, FileReport *report, const char **ptx,
                    Error *error) {
    Examination examination;
    bool is_whole = run_isolated(arena, examine, request, &examination, sizeof examination, error);
    *report = examination.report;
    *ptx = examination.ptx;
    if (is_whole) return true;
    if (report->path) {
        const char *message =
            format(arena, "not checked for fetches that are lost on the way to PTX: %s", error->message);
        list_add(arena, &report->warnings, (Warning){WARNING_UNCHECKED, .message = message});
        return true;
    }
    if (examination.has_wrong_declaration) return fail(error, "%s: %s", request->path, error->message);
    if (request->kind == INPUT_SOURCE)
        return fail(error,
                    "cannot inspect what clang made of %s: %s\nCheck the flags after \"--\", or try -O0.",
                    request->path, error->message);
    return fail(error, "cannot read %s as %s: %s\nIt may be truncated, damaged, or not for LLVM %d.",
                request->path, request->kind == INPUT_IR ? "LLVM IR" : "bitcode", error->message,
                LLVM_VERSION_MAJOR);
}
