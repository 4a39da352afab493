#include "jobs/inspect/compile.h"

#include "catalog/json.h"
#include "jobs/doctor/removals.h"
#include "jobs/inspect/input.h"
#include "jobs/inspect/precompiled.h"
#include "jobs/lookup/lookup.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/progress.h"

#include <string.h>

#define INSTANCE "function template specialization '"

/* The folders of texprobe's own headers, which a user's file may include with no flag. An installed texprobe
 * has them all in one, and a build tree has one for each product. */
static bool find_own_includes(Arena *arena, Strings *folders, Error *error) {
    const char *catalog;
    if (!data_path(arena, CATALOG_FILE, &catalog, error)) return false;
    const char *data = path_parent(arena, catalog);
    bool is_built = is_directory(format(arena, "%s/../src/tool", data));
    Strings wanted = split(
        arena, is_built ? "include:../src/legacy/include:../src/runtime/include" : TEXPROBE_DATA_TO_INCLUDE,
        ":");
    FOR_EACH(relative, wanted) {
        const char *folder = format(arena, "%s/%s", data, *relative);
        if (is_directory(format(arena, "%s/texprobe", folder)))
            list_add(arena, folders, path_resolve(arena, folder));
        else
            complain(
                "warning: %s/texprobe is missing, so a file that includes those headers needs -I. Install "
                "texprobe again, with its headers.",
                folder);
    }
    return true;
}

/* Of a call such as tex2D<double>, clang says only that a trait in the toolkit's header has no member. */
static const char *advise_on_call(Arena *arena, const char *call) {
    Answer answer;
    Error refusal;
    LookupStatus status = look_up_in_catalog(arena, NULL, &(Settings){0}, call, &answer, &refusal);
    return status == LOOKUP_UNKNOWN_TYPE ? format(arena, "note: %s", refusal.message) : NULL;
}

static const char *advise(Arena *arena, const char *diagnostics) {
    Strings lines = split(arena, diagnostics, "\n");
    FOR_EACH(line, lines) {
        const char *call = strstr(*line, INSTANCE);
        if (call) call += strlen(INSTANCE);
        const char *advice = call ? advise_on_call(arena, copy_bytes(arena, call, strcspn(call, "'"))) : NULL;
        if (advice) return advice;
        if (!strstr(*line, "error: ")) continue;
        Strings pieces = split(arena, strstr(*line, "error: "), "'");
        bool is_unknown = strstr(*line, "no template named") || strstr(*line, "undeclared identifier") ||
                          strstr(*line, "no member named") || strstr(*line, "file not found") ||
                          strstr(*line, "unknown type name");
        const char *removed =
            is_unknown && pieces.count > 1 ? explain_removed_name(arena, pieces.items[1]) : NULL;
        if (removed && strstr(removed, "surface references"))
            return "CUDA 12 removed texture and surface references. To inspect the file, add #include "
                   "<texprobe/legacy.h> above the declaration (see docs/legacy.md).";
        if (removed && strstr(removed, "texprobe-legacy"))
            return format(arena, "%s To inspect the file, put texprobe-legacy before this command.", removed);
        if (removed) return removed;
        if (strstr(*line, "file not found")) return "Name the header's folder, as in: -- -I include";
        if (strstr(*line, "unknown argument") || strstr(*line, "unsupported option"))
            return "Check the flags after \"--\".";
    }
    return strstr(diagnostics, "multiple output files") ? "Choose the GPU with --arch, before the \"--\"."
                                                        : "";
}

static CompileStatus refuse(Arena *arena, Compiler compiler, const char *path, const Job *job, Error *error) {
    enum { MOST_BYTES = 6000 }; /* which leaves room in the message for the advice */
    const char *diagnostics = text_string(&job->errors);
    size_t size = job->errors.size;
    if (size > MOST_BYTES) {
        const char *end = memrchr(diagnostics, '\n', MOST_BYTES);
        size = end ? (size_t)(end + 1 - diagnostics) : MOST_BYTES;
    }
    error_set(error, "%s cannot compile %s:\n%s%s%s", compiler_names[compiler], path,
              replace_all(arena, copy_bytes(arena, diagnostics, size), "\r", ""),
              size < job->errors.size ? "...\n" : "", advise(arena, diagnostics));
    return COMPILE_REFUSED;
}

static void add_input(Arena *arena, const SourceFile *source, Job *job) {
    if (!is_rereadable(source->path)) job->input = source->text;
    list_add(arena, &job->argv, input_argument(arena, source->path));
}

/* -MMD lists only the headers that are not the system's. */
static bool run_clang(Arena *arena, Strings command, const char *header, const SourceFile *source, Job *job,
                      Error *error) {
    *job = (Job){0};
    FOR_EACH(word, command) list_add(arena, &job->argv, equal(*word, "-MD") ? "-MMD" : *word);
    if (header) strings_add(arena, &job->argv, "-include-pch", header, NULL);
    strings_add(arena, &job->argv, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-", NULL);
    if (source->preamble) {
        strings_add(arena, &job->argv, "-include", JOB_INPUT_PATH, NULL);
        job->input.arena = arena;
        text_add(&job->input, "%s", source->preamble);
    }
    add_input(arena, source, job);
    return run_jobs(arena, job, 1, 1, NULL, error);
}

/* texprobe's headers may be a copy among the user's own, and its shims are included by a flag. */
static bool is_texprobes(Arena *arena, const Toolchain *toolchain, const char *file) {
    for (const char *at = file; !equal(at, path_parent(arena, at)); at = path_parent(arena, at)) {
        bool has_headers =
            is_file(format(arena, "%s/device.h", at)) || is_file(format(arena, "%s/legacy.h", at));
        if (equal(at, toolchain->probes) || (has_headers && equal(path_name(at), "texprobe"))) return true;
    }
    return false;
}

static Strings own_files_of(Arena *arena, const Toolchain *toolchain, const Job *job) {
    Strings read = {0}, own = {0};
    clang_add_dependencies(arena, job, &read);
    FOR_EACH(file, read) {
        if (!is_texprobes(arena, toolchain, *file)) list_add(arena, &own, *file);
    }
    return own;
}

static bool clang_command(Arena *arena, const Toolchain *toolchain, const SourceFile *source,
                          Strings *command, Error *error) {
    Strings own = {0};
    if (!find_own_includes(arena, &own, error)) return false;
    *command = clang_job(arena, toolchain, HEADERS_FULL).argv;
    strings_add(arena, command, "-w", "-ferror-limit=5", "-fshow-overloads=best", NULL);
    /* As nvcc does: these are no errors, and Thrust and CUB need no flag. */
    strings_add(arena, command, "-Wno-c++11-narrowing", "-Wno-register", "-idirafter",
                format(arena, "%s/cccl", toolchain->toolkit.include), NULL);
    FOR_EACH(flag, source->flags.by[COMPILER_CLANG]) list_add(arena, command, *flag);
    FOR_EACH(folder, own) strings_add(arena, command, "-idirafter", *folder, NULL);
    strings_add(arena, command, source->level, "-gline-tables-only", "-fdebug-compilation-dir=.", NULL);
    return true;
}

CompileStatus source_to_bitcode(Arena *arena, Toolchain *toolchain, const SourceFile *source, Text *bitcode,
                                Strings *own_files, Error *error) {
    Strings command;
    const char *header;
    Job job;
    if (!clang_command(arena, toolchain, source, &command, error) ||
        !precompiled_header(arena, toolchain, command, source->flags.by[COMPILER_CLANG], &header, error) ||
        !run_clang(arena, command, header, source, &job, error))
        return COMPILE_FAILED;
    /* clang may refuse the precompiled header: it has its own checks for a stale one, and another texprobe
     * may have cleared it away just now. The file is then compiled without it. */
    const char *said = text_string(&job.errors);
    bool blames_header = header && job.status != 0 && (strstr(said, header) || strstr(said, "precompiled"));
    if (blames_header && !run_clang(arena, command, NULL, source, &job, error)) return COMPILE_FAILED;
    /* legacy.h stops with an error under clang, because clang's code for references would not run. It lets
     * an analyser through, and we too only read the code. */
    if (job.status != 0 && strstr(text_string(&job.errors), "texprobe/legacy.h:")) {
        list_add(arena, &command, "-D__clang_analyzer__");
        if (!run_clang(arena, command, NULL, source, &job, error)) return COMPILE_FAILED;
    }
    *bitcode = job.output;
    *own_files = own_files_of(arena, toolchain, &job);
    return job.status == 0 ? COMPILE_DONE : refuse(arena, COMPILER_CLANG, source->path, &job, error);
}

static Job nvcc_command(Arena *arena, const Toolchain *toolchain, const SourceFile *source, Strings own,
                        const char *action, const char *output) {
    Job job = nvcc_job(arena, &toolchain->toolkit);
    strings_add(arena, &job.argv, action, "-arch", toolchain->arch, "-o", output, NULL);
    FOR_EACH(flag, source->flags.by[COMPILER_NVCC]) list_add(arena, &job.argv, *flag);
    list_add(arena, &job.argv, format(arena, "-I%s", toolchain->toolkit.include));
    FOR_EACH(folder, own) strings_add(arena, &job.argv, "-isystem", *folder, NULL);
    add_input(arena, source, &job);
    return job;
}

CompileStatus source_through_nvcc(Arena *arena, const Toolchain *toolchain, const SourceFile *source,
                                  Text *code, Text *with_lines, Error *error) {
    Strings own = {0};
    Scratch scratch;
    if (!nvcc_check(arena, &toolchain->toolkit, error) || !find_own_includes(arena, &own, error) ||
        !scratch_open(arena, &scratch, error))
        return COMPILE_FAILED;
    const char *plain = format(arena, "%s/plain", scratch.path),
               *lines = format(arena, "%s/lines", scratch.path);
    Job jobs[] = {nvcc_command(arena, toolchain, source, own, with_lines ? "-ptx" : "-cubin", plain),
                  nvcc_command(arena, toolchain, source, own, "-ptx", lines)};
    list_add(arena, &jobs[1].argv, "-lineinfo");
    /* nvcc 13 has ptxas check the PTX, and this copy of it need not be checked again. */
    list_add(arena, &jobs[1].argv, "-Xptxas=--version");
    bool needs_second = with_lines && !source->flags.has_lines;
    bool ran = run_jobs(arena, jobs, 1 + needs_second, toolchain->jobs, "compiling with nvcc", error) &&
               (jobs[0].status || file_read(arena, plain, LIMIT_IR_BYTES, code, error));
    if (ran && with_lines && !jobs[0].status) *with_lines = *code;
    ran = ran &&
          (!needs_second || jobs[1].status || file_read(arena, lines, LIMIT_IR_BYTES, with_lines, error));
    scratch_close(&scratch);
    if (!ran) return COMPILE_FAILED;
    return jobs[0].status == 0 ? COMPILE_DONE : refuse(arena, COMPILER_NVCC, source->path, &jobs[0], error);
}

bool nvcc_macros(Arena *arena, const Toolchain *toolchain, const SourceFile *source, const char **definitions,
                 Error *error) {
    Scratch scratch;
    if (!nvcc_check(arena, &toolchain->toolkit, error) || !scratch_open(arena, &scratch, error)) return false;
    Job job = nvcc_job(arena, &toolchain->toolkit);
    strings_add(arena, &job.argv, "-E", "-Xcompiler=-dM", "-arch", toolchain->arch, "/dev/null", NULL);
    FOR_EACH(flag, source->flags.by[COMPILER_NVCC]) list_add(arena, &job.argv, *flag);
    bool ran = run_jobs(arena, &job, 1, 1, NULL, error);
    scratch_close(&scratch);
    *definitions = text_string(&job.output);
    return ran && (!job.status || fail(error, "nvcc cannot preprocess:\n%.1000s", text_string(&job.errors)));
}
