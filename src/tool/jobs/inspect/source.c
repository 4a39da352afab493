#include "jobs/inspect/source.h"

#include "jobs/inspect/assembly.h"
#include "jobs/inspect/binary.h"
#include "jobs/inspect/build_commands.h"
#include "jobs/inspect/compile.h"
#include "jobs/inspect/divergence.h"
#include "jobs/inspect/input.h"
#include "jobs/inspect/module.h"
#include "util/file.h"

#include <string.h>

#define DEFAULT_LEVEL "-O2"

typedef struct {
    Arena *arena;
    const FileRequest *request;
    Toolchain toolchain;
    SourceFile source;
    FileReport *report;
} Inspection;

/* The user's flags come after the build's, and texprobe's own options have the last word. A level among the
 * flags counts as texprobe's, since texprobe runs clang's optimiser itself. */
static bool prepare(Inspection *inspection, Error *error) {
    Arena *arena = inspection->arena;
    const FileRequest *request = inspection->request;
    Flags *flags = &inspection->source.flags;
    if (request->build && !add_build_flags(arena, request->build, request->path, flags, error)) return false;
    const char *build_arch = flags->arch;
    /* nvcc's -O is for the host's code, so a build's says nothing about the device's. */
    flags->arch = flags->level = NULL;
    if (!flags_add(arena, request->flags, NULL, flags, error)) return false;
    inspection->source.level = flags->level ? flags->level : request->level ? request->level : DEFAULT_LEVEL;

    Settings settings = request->settings;
    if (!settings.arch) settings.arch = flags->arch ? flags->arch : build_arch;
    if (!equal(request->compiler, "nvcc"))
        return toolchain_find(arena, &settings, &inspection->toolchain, error);
    inspection->toolchain = toolchain_defaults(&settings);
    return toolkit_find(arena, settings.cuda_path, &inspection->toolchain.toolkit, error);
}

static bool run_nvcc(Inspection *inspection, Error *error) {
    Arena *arena = inspection->arena;
    const Toolchain *toolchain = &inspection->toolchain;
    FileReport *report = inspection->report;
    bool wants_sass = inspection->request->wants_sass;
    Text code, with_lines;
    if (source_through_nvcc(arena, toolchain, &inspection->source, &code, wants_sass ? NULL : &with_lines,
                            error) != COMPILE_DONE)
        return false;
    *report = (FileReport){inspection->source.path, PTX_TRIPLE, toolchain->arch, .compiler = "nvcc",
                           .code = CODE_PTX};
    if (wants_sass) return report_cubin(arena, &toolchain->toolkit, code, report, error);
    PtxModule module = ptx_read_module(arena, text_string(&code));
    add_ptx_functions(arena, &module, report);
    module = ptx_read_module(arena, text_string(&with_lines));
    borrow_lines(arena, &module, report);
    return true;
}

/* nvcc leaves out a device function that no kernel calls, which in a file without kernels is all of them. */
static bool ask_nvcc(Inspection *inspection, Error *error) {
    if (!run_nvcc(inspection, error)) return false;
    if (inspection->report->functions.count) return true;
    list_add(inspection->arena, &inspection->source.flags.by[COMPILER_NVCC], "-rdc=true");
    return run_nvcc(inspection, error);
}

static void warn(Inspection *inspection, WarningKind kind, Place place, const char *message) {
    list_add(inspection->arena, &inspection->report->warnings, (Warning){kind, NULL, place, message});
}

static bool ask_nvcc_instead(Inspection *inspection, Place place, const char *reason, Error *error) {
    if (!ask_nvcc(inspection, error)) return false;
    warn(inspection, WARNING_USED_NVCC, place,
         format(inspection->arena, "%s, so this answer is nvcc's.", reason));
    return true;
}

static const char *first_error(Arena *arena, const char *diagnostics) {
    Strings lines = split(arena, diagnostics, "\n");
    FOR_EACH(line, lines) {
        if (strstr(*line, "error: ")) return *line;
    }
    return lines.count ? lines.items[0] : "";
}

/* If nvcc refuses the file too, clang's diagnostics are the ones to show: they have carets, and our advice.
 */
static bool recover(Inspection *inspection, Error *error) {
    if (inspection->request->compiler) return false;
    const char *reason = format(inspection->arena, "clang cannot compile it (%s)",
                                first_error(inspection->arena, error->message));
    Error second;
    if (ask_nvcc_instead(inspection, (Place){0}, reason, &second)) return true;
    return fail(error, "%s\nnvcc does no better; --compiler nvcc shows why.", error->message);
}

/* Most files ask for the compiler only to spell a host's attribute or a pragma. So clang compiles the file
 * again with those macros as nvcc has them, and if it writes the same bitcode they make no difference. The
 * new definitions would come too late for a header of -include, and a pipe cannot be read beside them. */
static bool is_same_with_nvccs_macros(Inspection *inspection, Strings macros, Text bitcode) {
    Arena *arena = inspection->arena;
    SourceFile source = inspection->source;
    const char *definitions;
    Error ignored;
    if (!is_rereadable(source.path) || strings_contain(source.flags.by[COMPILER_CLANG], "-include") ||
        !nvcc_macros(arena, &inspection->toolchain, &source, &definitions, &ignored))
        return false;
    source.preamble = format(arena, "%s%s", source.preamble ? source.preamble : "",
                             redefine_macros(arena, macros, definitions));
    Text again;
    Strings files;
    return source_to_bitcode(arena, &inspection->toolchain, &source, &again, &files, &ignored) ==
               COMPILE_DONE &&
           again.size == bitcode.size && !memcmp(again.bytes, bitcode.bytes, again.size);
}

static bool lacks_only_declarations(Arena *arena, const char *diagnostics) {
    Strings lines = split(arena, diagnostics, "\n");
    FOR_EACH(line, lines) {
        if (strstr(*line, ": error: ") && !strstr(*line, "undeclared identifier") &&
            !strstr(*line, "no matching function") && !strstr(*line, "unknown type name"))
            return false;
    }
    return strstr(diagnostics, ": error: ");
}

/* What nvcc gives every file and clang does not: these headers, and min and max for the host's code. */
static const char nvccs_declarations[] =
    "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <time.h>\n"
    "template <class A, class B> auto min(A a, B b) -> decltype(a + b);\n"
    "template <class A, class B> auto max(A a, B b) -> decltype(a + b);\n";

/* Their lack is the commonest reason for clang to refuse a file, and it has nothing to do with the kernels.
 */
static CompileStatus run_clang(Inspection *inspection, ModuleRequest *module, Error *error) {
    SourceFile *source = &inspection->source;
    CompileStatus status = source_to_bitcode(inspection->arena, &inspection->toolchain, source, &module->ir,
                                             &module->optimisation.own_files, error);
    if (status != COMPILE_REFUSED || source->preamble || !is_rereadable(source->path) ||
        !lacks_only_declarations(inspection->arena, error->message))
        return status;
    source->preamble = nvccs_declarations;
    return run_clang(inspection, module, error);
}

static bool ask_clang(Inspection *inspection, Error *error) {
    Arena *arena = inspection->arena;
    const SourceFile *source = &inspection->source;
    ModuleRequest module = {
        source->path, INPUT_SOURCE,
        .optimisation = {inspection->toolchain.arch, source->level,
                         .libdevice = find_libdevice(arena, &inspection->toolchain.toolkit)}};
    CompileStatus status = run_clang(inspection, &module, error);
    if (status != COMPILE_DONE) return status == COMPILE_REFUSED && recover(inspection, error);

    Divergence divergence =
        find_divergence(arena, source->path, text_string(&source->text), module.optimisation.own_files);
    const char *reason = NULL;
    if (divergence.macros.count && !is_same_with_nvccs_macros(inspection, divergence.macros, module.ir))
        reason = format(arena, "clang does not define %s as nvcc does, and may see other code",
                        join_few(arena, divergence.macros, 3));
    Error unanswered;
    if (reason && !inspection->request->compiler &&
        ask_nvcc_instead(inspection, divergence.place, reason, &unanswered))
        return true;

    const char *ptx;
    if (!inspect_module(arena, &module, inspection->report, &ptx, error)) return recover(inspection, error);
    inspection->report->compiler = "clang";
    if (reason)
        warn(inspection, WARNING_OTHER_CODE, divergence.place,
             format(arena, "%s. This answer is clang's.", reason));
    if (source->flags.nvcc_only)
        warn(inspection, WARNING_OTHER_CODE, (Place){0},
             format(arena, "clang has no %s, so this answer is without it.", source->flags.nvcc_only));
    if (!inspection->request->wants_sass) return true;
    return ptx ? report_machine_code(arena, &inspection->toolchain.toolkit, ptx, inspection->toolchain.arch,
                                     source->flags.ptxas, inspection->report, error)
               : fail(error, "LLVM cannot write PTX for %s. Try --compiler nvcc.", source->path);
}

bool inspect_source(Arena *arena, const FileRequest *request, Text text, FileReport *report, Error *error) {
    Inspection inspection = {arena, request, .source = {request->path, .text = text}, .report = report};
    if (!prepare(&inspection, error)) return false;
    const char *flag = inspection.source.flags.nvcc_only;
    if (equal(request->compiler, "nvcc") && request->level)
        return fail(error, "nvcc has no %s for device code. Leave it out; `-- -G` turns its optimiser off.",
                    request->level);
    /* Whoever asks for machine code wants that of their build. */
    if (equal(request->compiler, "nvcc") || (request->wants_sass && !request->compiler && !request->level))
        return ask_nvcc(&inspection, error);
    if (flag && !request->compiler)
        return ask_nvcc_instead(&inspection, (Place){0}, format(arena, "clang has no %s", flag), error);
    return ask_clang(&inspection, error);
}
