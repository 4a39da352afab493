#include "jobs/inspect/file.h"

#include "jobs/inspect/compile.h"
#include "jobs/inspect/input.h"
#include "jobs/inspect/optimise.h"
#include "jobs/inspect/survival.h"
#include "toolchain/llvm/isolate.h"
#include "util/file.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

#define DEFAULT_LEVEL "-O2"

typedef struct {
    const char *path;
    Input input;
    Text ir;
    Optimisation optimisation; /* for IR only `arch`, and that only if it was given */
} Subject;

static const char *arch_of(Arena *arena, LLVMModuleRef module) {
    FOR_EACH_DEFINITION(function, module) {
        const char *arch = string_attribute(arena, function, "target-cpu");
        if (arch_number(arch)) return arch;
    }
    return BACK_END_ARCH;
}

/* The report goes out before the back end runs, so that it outlasts a crash there. */
static bool examine(Arena *arena, const void *argument, void *result, Error *error) {
    const Subject *subject = argument;
    /* A whole module that lacks a declaration has been cut short, but a fragment never had them. */
    if (subject->input.kind == INPUT_IR && is_ir_fragment(subject->ir.bytes))
        LLVMParseCommandLineOptions(2, (const char *[]){"texprobe", "-allow-incomplete-ir"}, NULL);
    LLVMModuleRef module;
    if (!module_parse(LLVMContextCreate(), subject->path, &subject->ir, &module, error)) return false;
    const char *arch = subject->optimisation.arch ? subject->optimisation.arch : arch_of(arena, module);
    FileReport report = {subject->path, format(arena, "%s", LLVMGetTarget(module)), arch,
                         .level = subject->optimisation.level};
    if (subject->input.kind == INPUT_SOURCE) {
        if (!optimise_and_describe(arena, module, &subject->optimisation, &report, error)) return false;
    } else {
        if (!LLVMGetFirstFunction(module) && !LLVMGetFirstGlobal(module) &&
            !LLVMGetFirstNamedMetadata(module))
            return fail(error, "it ends before its first function");
        FOR_EACH_DEFINITION(function, module) {
            list_add(arena, &report.functions, describe_function(arena, function));
        }
    }
    FileReport *published = result;
    *published = report;

    char *message;
    if (subject->input.kind != INPUT_SOURCE && LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return fail(error, "LLVM's verifier refuses the IR: %s", message);
    return warn_of_dropped(arena, module, arch, &published->warnings, error);
}

static const char *find_libdevice(Arena *arena, const Toolkit *toolkit) {
    Strings paths = find_paths(arena, toolkit->clang_root, "nvvm/libdevice/libdevice*.bc");
    if (!paths.count) paths = find_paths(arena, toolkit->root, "nvvm/libdevice/libdevice*.bc");
    return paths.count ? paths.items[0] : NULL;
}

/* A level among clang's flags counts as texprobe's own, since texprobe runs the optimiser. */
static const char *level_of(const FileRequest *request) {
    static const char *const levels[] = {"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"};
    const char *level = request->level ? request->level : DEFAULT_LEVEL;
    FOR_EACH(flag, request->flags) {
        for (size_t i = 0; i < COUNT(levels); i++)
            if (equal(*flag, levels[i])) level = *flag;
    }
    return level;
}

static bool prepare(Arena *arena, const FileRequest *request, Subject *subject, Error *error) {
    *subject = (Subject){.path = request->path, .optimisation.arch = request->settings.arch};
    double timeout; /* a wrong one is not to be taken for a fault of the file's */
    if (!read_timeout(&timeout, error) || !input_read(arena, request->path, &subject->input, error))
        return false;
    subject->ir = subject->input.contents;
    if (subject->input.kind != INPUT_SOURCE)
        return (!request->level && !request->flags.count) ||
               fail(error,
                    "%s is IR, which is read as it is. Leave out -O and clang's flags, or run opt on it "
                    "first.",
                    request->path);
    Toolchain toolchain;
    if (!toolchain_find(arena, &request->settings, &toolchain, error)) return false;
    subject->optimisation =
        (Optimisation){toolchain.arch, level_of(request), find_libdevice(arena, &toolchain.toolkit)};
    return compile_source(arena, &toolchain, request->path, subject->input.contents,
                          subject->optimisation.level, request->flags, &subject->ir, error);
}

bool inspect_file(Arena *arena, const FileRequest *request, FileReport *report, Error *error) {
    Subject subject;
    if (!prepare(arena, request, &subject, error)) return false;
    if (run_isolated(arena, examine, &subject, report, sizeof *report, error)) return true;
    if (report->path) {
        const char *message =
            format(arena, "not checked for fetches that are lost on the way to PTX: %s", error->message);
        list_add(arena, &report->warnings, (Warning){WARNING_UNCHECKED, .message = message});
        return true;
    }
    if (subject.input.kind == INPUT_SOURCE)
        return fail(error,
                    "cannot inspect what clang made of %s: %s\nCheck the flags after \"--\", or try -O0.",
                    request->path, error->message);
    return fail(error, "cannot read %s as %s: %s\nIt may be truncated, damaged, or not for LLVM %d.",
                request->path, subject.input.kind == INPUT_IR ? "LLVM IR" : "bitcode", error->message,
                LLVM_VERSION_MAJOR);
}
