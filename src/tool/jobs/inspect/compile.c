#include "jobs/inspect/compile.h"

#include "catalog/json.h"
#include "jobs/inspect/precompiled.h"
#include "jobs/lookup/advice.h"
#include "jobs/lookup/lookup.h"
#include "util/file.h"

#include <string.h>

#define INSTANCE "function template specialization '"

/* The folders that hold texprobe's own headers, in a build tree or installed. */
static Strings own_include_folders(Arena *arena) {
    static const char *const beside_catalog[] = {"include", "../src/legacy/include", "../src/runtime/include",
                                                 "../../include"};
    Strings folders = {0};
    const char *catalog;
    Error missing;
    if (!data_path(arena, CATALOG_FILE, &catalog, &missing)) return folders;
    for (size_t i = 0; i < COUNT(beside_catalog); i++) {
        const char *folder =
            path_resolve(arena, format(arena, "%s/%s", path_parent(arena, catalog), beside_catalog[i]));
        if (folder && is_directory(format(arena, "%s/texprobe", folder))) list_add(arena, &folders, folder);
    }
    return folders;
}

/* Of a call such as tex2D<double>, clang says only that a trait in the toolkit's header has no member. */
static const char *advise_on_call(Arena *arena, const char *call) {
    json_t *answer = NULL;
    Error error;
    bool exists = inspect_name(arena, NULL, &(Settings){0}, call, &answer, &error);
    json_decref(answer);
    if (exists || !starts_with(error.message, NO_OVERLOAD)) return NULL;
    return format(arena, "T%s", error.message + 1); /* as a sentence of its own */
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
    Strings command = clang_job(arena, toolchain, HEADERS_FULL).argv, own = own_include_folders(arena);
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
    /* clang has checks of its own, and another texprobe may have cleared the header away just now. */
    const char *said = text_string(&job.errors);
    bool blames_header = header && job.status != 0 && (strstr(said, header) || strstr(said, "precompiled"));
    if (blames_header && !run_clang(arena, command, NULL, path, source, &job, error)) return false;
    /* legacy.h refuses clang, whose code would not run, but for a tool that only reads the code. */
    if (job.status != 0 && strstr(text_string(&job.errors), "texprobe/legacy.h:")) {
        list_add(arena, &command, "-D__clang_analyzer__");
        if (!run_clang(arena, command, NULL, path, source, &job, error)) return false;
    }
    *bitcode = job.output;
    return job.status == 0 || refuse(arena, path, &job, error);
}
