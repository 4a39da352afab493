#include "jobs/inspect/compile.h"

#include "catalog/json.h"
#include "jobs/inspect/precompiled.h"
#include "jobs/lookup/advice.h"
#include "jobs/lookup/lookup.h"
#include "util/file.h"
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
    LookupStatus status = inspect_name(arena, NULL, &(Settings){0}, call, &answer, &refusal);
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
        bool is_unknown = strstr(*line, "no template named") ||
                          strstr(*line, "undeclared identifier 'cuda") || strstr(*line, "unknown type name");
        if (is_unknown && pieces.count > 1 && is_reference_name(pieces.items[1])) return reference_advice;
        if (strstr(*line, "file not found")) return "Name the header's folder, as in: -- -I include";
        if (strstr(*line, "unknown argument") || strstr(*line, "unsupported option"))
            return "The flags after \"--\" are clang's, not nvcc's.";
    }
    return strstr(diagnostics, "multiple output files") ? "Choose the GPU with --arch, before the \"--\"."
                                                        : "";
}

static bool refuse(Arena *arena, const char *path, const Job *job, Error *error) {
    enum { MOST_BYTES = 6000 }; /* which leaves room in the message for the advice */
    const char *diagnostics = text_string(&job->errors);
    size_t size = job->errors.size;
    if (size > MOST_BYTES) {
        const char *end = memrchr(diagnostics, '\n', MOST_BYTES);
        size = end ? (size_t)(end + 1 - diagnostics) : MOST_BYTES;
    }
    return fail(error, "clang cannot compile %s:\n%s%s%s", path,
                replace_all(arena, copy_bytes(arena, diagnostics, size), "\r", ""),
                size < job->errors.size ? "...\n" : "", advise(arena, diagnostics));
}

static bool run_clang(Arena *arena, Strings command, const char *header, const char *path, Text source,
                      Job *job, Error *error) {
    *job = (Job){0};
    FOR_EACH(word, command) list_add(arena, &job->argv, *word);
    if (header) strings_add(arena, &job->argv, "-include-pch", header, NULL);
    if (!is_file(path) || starts_with(path, "/dev/")) {
        job->input = source;
        path = JOB_INPUT_PATH;
    }
    strings_add(arena, &job->argv, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-",
                *path == '-' || *path == '@' ? format(arena, "./%s", path) : path, NULL);
    return run_jobs(arena, job, 1, 1, NULL, error);
}

bool compile_source(Arena *arena, Toolchain *toolchain, const char *path, Text source, const char *level,
                    Strings flags, Text *bitcode, Error *error) {
    Strings command = clang_job(arena, toolchain, HEADERS_FULL).argv, own = {0};
    if (!find_own_includes(arena, &own, error)) return false;
    strings_add(arena, &command, "-w", "-ferror-limit=5", "-fshow-overloads=best", NULL);
    /* As nvcc does: these are no errors, and Thrust and CUB need no flag. */
    strings_add(arena, &command, "-Wno-c++11-narrowing", "-Wno-register", "-idirafter",
                format(arena, "%s/cccl", toolchain->toolkit.include), NULL);
    FOR_EACH(flag, flags) list_add(arena, &command, *flag);
    FOR_EACH(folder, own) strings_add(arena, &command, "-idirafter", *folder, NULL);
    strings_add(arena, &command, level, "-gline-tables-only", "-fdebug-compilation-dir=.", NULL);

    const char *header;
    Job job;
    if (!precompiled_header(arena, toolchain, command, flags, &header, error) ||
        !run_clang(arena, command, header, path, source, &job, error))
        return false;
    /* clang may refuse the precompiled header: it has its own checks for a stale one, and another texprobe
     * may have cleared it away just now. The file is then compiled without it. */
    const char *said = text_string(&job.errors);
    bool blames_header = header && job.status != 0 && (strstr(said, header) || strstr(said, "precompiled"));
    if (blames_header && !run_clang(arena, command, NULL, path, source, &job, error)) return false;
    /* legacy.h stops with an error under clang, because clang's code for references would not run. It lets
     * an analyser through, and we too only read the code. */
    if (job.status != 0 && strstr(text_string(&job.errors), "texprobe/legacy.h:")) {
        list_add(arena, &command, "-D__clang_analyzer__");
        if (!run_clang(arena, command, NULL, path, source, &job, error)) return false;
    }
    *bitcode = job.output;
    return job.status == 0 || refuse(arena, path, &job, error);
}
