/* A build goes through stages, and each round runs the next stage of every build side by side:
 *
 *     clang:  source --front end--> IR --back end, with libdevice--> PTX --ptxas--> checked
 *     nvcc:   source -------------------front end------------------> PTX --ptxas--> checked
 *
 * Each probe's name and its #line both hold its index, so any message about one says whose fault it is. When
 * a compiler fails, those functions are dropped and the build starts again.
 *
 * For a few probes nearly all of the time goes to reading headers, so two large ones that have nothing to do
 * with them are left out, by defining their include guards. */
#include "survey/device/build.h"

#include "survey/device/blame.h"
#include "toolchain/cache.h"
#include "toolchain/scratch.h"
#include "util/archive.h"
#include "util/file.h"
#include "util/limits.h"

#include <stdlib.h>
#include <string.h>

/* The Bessel functions and their kin, which C++17 adds to <cmath> for the host alone. They are a third of
 * nvcc's time, and the toolkit cannot depend on them, since it also serves C++14. */
#define WITHOUT_SPECIAL_FUNCTIONS "-D_GLIBCXX_BITS_SPECFUN_H"

typedef enum { STAGE_FRONT_END, STAGE_BACK_END, STAGE_PTXAS, STAGE_DONE } Stage;

typedef struct {
    ProbeBuild *build;
    Stage stage;
    CacheEntry entry;
    bool needs_textures; /* clang gets its code for them only once it has missed it */
    const char *output;  /* where nvcc writes */
} Progress;

const char *build_symbol(Arena *arena, size_t index, ProbeKind kind) {
    return format(arena, PROBE_PREFIX "%zu_%s", index, kind == PROBE_CALL ? "call" : "sequence");
}

/* A header goes with the last of its functions, since it may itself be what the compiler refuses. */
static Text source_of(Arena *arena, const ProbeBuild *build) {
    DeviceFunctions survivors = {0};
    for (size_t i = 0; i < build->functions.count; i++)
        if (!build->failures.items[i]) list_add(arena, &survivors, build->functions.items[i]);
    Text source = {.arena = arena};
    text_add(&source, "%s", probe_includes(arena, survivors));
    for (size_t i = 0; i < build->functions.count; i++) {
        const DeviceFunction *function = build->functions.items[i];
        if (build->failures.items[i]) continue;
        text_add(&source, "#line 1 \"" PROBE_PREFIX "%zu_\"\n", i);
        ProbeKind last = build->for_audit && has_sequence(function) ? PROBE_SEQUENCE : PROBE_CALL;
        for (ProbeKind kind = PROBE_CALL; kind <= last; kind++)
            text_add(&source, "%s\n", probe_text(arena, function, kind, build_symbol(arena, i, kind)));
    }
    return source;
}

static void add_libdevice(Arena *arena, const Toolchain *toolchain, Job *job) {
    const char *path = find_libdevice(arena, &toolchain->toolkit);
    if (path) strings_add(arena, &job->argv, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path, NULL);
}

/* nvcc's code has to be relocatable, and the headers must show clang what they then show nvcc. */
static Job clang_front_end(Arena *arena, const Toolchain *toolchain, const Progress *progress) {
    const ProbeBuild *build = progress->build;
    Toolchain for_arch = *toolchain;
    for_arch.arch = build->arch;
    Job job = clang_job(arena, &for_arch, progress->needs_textures ? HEADERS_FULL : HEADERS_NO_TEXTURES);
    strings_add(arena, &job.argv, "-w", "-O2", "-S", "-D__CUDACC_RDC__", WITHOUT_SPECIAL_FUNCTIONS,
                "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics", "-o", "-", JOB_INPUT_PATH,
                NULL);
    if (build->for_audit)
        add_libdevice(arena, toolchain, &job);
    else
        strings_add(arena, &job.argv, "-emit-llvm", "-fno-discard-value-names", NULL);
    return job;
}

/* nvcc drops a device function that no kernel calls, unless the code is relocatable. Its own headers need not
 * be the toolkit's, if that is a copy. nvcc 13 has ptxas check the PTX, which --version leaves to our stage.
 */
static Job nvcc_front_end(Arena *arena, const Toolchain *toolchain, const Progress *progress) {
    Job job = nvcc_job(arena, &toolchain->toolkit);
    strings_add(arena, &job.argv, "-ptx", "-rdc=true", "-std=c++17", WITHOUT_SPECIAL_FUNCTIONS, "-arch",
                progress->build->arch, "-I", toolchain->toolkit.include, "-Xcudafe", "--error_limit=100000",
                "-Xptxas=--version", "-o", progress->output, JOB_INPUT_PATH, NULL);
    return job;
}

/* clang lets the back end fuse multiplications for CUDA source, and for IR it has to be told. */
static Job back_end(Arena *arena, const Toolchain *toolchain, const ProbeBuild *build) {
    Job job = {.input = {.arena = arena}};
    strings_add(arena, &job.argv, toolchain->clang, "--target=nvptx64-nvidia-cuda",
                format(arena, "-march=%s", build->arch),
                format(arena, "--cuda-path=%s", toolchain->toolkit.clang_root), "-x", "ir", "-w", "-O2", "-S",
                "-mllvm", "-nvptx-fma-level=2", "-fno-crash-diagnostics", "-o", "-", JOB_INPUT_PATH, NULL);
    add_libdevice(arena, toolchain, &job);
    text_add(&job.input, "%s", build->ir);
    return job;
}

/* The module has no kernel, so ptxas checks every instruction and then has nothing to compile. */
static Job ptxas(Arena *arena, const Toolchain *toolchain, const ProbeBuild *build) {
    Job job = {.input = {.arena = arena}};
    strings_add(arena, &job.argv, toolchain->toolkit.ptxas, "-w", "-O0", "-arch", build->arch, "-o",
                "/dev/null", JOB_INPUT_PATH, NULL);
    text_add(&job.input, "%s", build->ptx);
    return job;
}

static Job next_job(Arena *arena, const Toolchain *toolchain, const Progress *progress) {
    const ProbeBuild *build = progress->build;
    if (progress->stage == STAGE_BACK_END) return back_end(arena, toolchain, build);
    if (progress->stage == STAGE_PTXAS) return ptxas(arena, toolchain, build);
    Job job = build->compiler == COMPILER_CLANG ? clang_front_end(arena, toolchain, progress)
                                                : nvcc_front_end(arena, toolchain, progress);
    job.input = source_of(arena, build);
    return job;
}

static bool has_survivors(const ProbeBuild *build) {
    return strings_contain(build->failures, NULL);
}

static bool take_failure(Arena *arena, Progress *progress, const Job *job, Error *error) {
    ProbeBuild *build = progress->build;
    bool is_ptxas = progress->stage == STAGE_PTXAS;
    const char *errors = text_string(&job->errors);
    if (!progress->needs_textures && strstr(errors, TEXTURE_HANDLER)) {
        progress->needs_textures = true;
        return true;
    }
    if (!(is_ptxas ? blame_ptxas_errors(arena, build->failures, build->ptx, errors)
                   : blame_compile_errors(arena, build->failures, errors)))
        return fail(error,
                    "%s cannot compile the toolkit's headers for %s. `texprobe doctor` checks the "
                    "toolchain.\n%.3000s",
                    is_ptxas ? "ptxas" : compiler_names[build->compiler], build->arch, errors);
    progress->stage = is_ptxas || !has_survivors(build) ? STAGE_DONE : STAGE_FRONT_END;
    return true;
}

static bool take_result(Arena *arena, Progress *progress, const Job *job, Error *error) {
    ProbeBuild *build = progress->build;
    bool is_clang = build->compiler == COMPILER_CLANG;
    /* ptxas has checked the instructions by the time that it misses what the linker would supply. */
    bool is_unlinked =
        progress->stage == STAGE_PTXAS && strstr(text_string(&job->errors), "Unresolved extern");
    if (job->status && !is_unlinked) return take_failure(arena, progress, job, error);
    Text output = job->output;
    clang_add_dependencies(arena, job, &progress->entry.files);
    if (progress->stage == STAGE_PTXAS) {
        progress->stage = STAGE_DONE;
    } else if (progress->stage == STAGE_FRONT_END && is_clang && !build->for_audit) {
        build->ir = text_string(&output);
        progress->stage = STAGE_BACK_END;
    } else {
        if (!is_clang && !file_read(arena, progress->output, LIMIT_IR_BYTES, &output, error)) return false;
        build->ptx = text_string(&output);
        progress->stage = STAGE_PTXAS;
    }
    return true;
}

static void archive_results(Archive *archive, ProbeBuild *build) {
    archive_strings(archive, &build->failures);
    archive_string(archive, &build->ir);
    archive_string(archive, &build->ptx);
}

static Progress start(Arena *arena, const Toolchain *toolchain, Strings headers, ProbeBuild *build) {
    build->failures = (Strings){arena_new(arena, const char *, build->functions.count + 1),
                                .count = build->functions.count};
    Strings key = {0};
    strings_add(arena, &key, compiler_names[build->compiler], build->for_audit ? "audit" : "", build->arch,
                source_of(arena, build).bytes,
                getenv("NVCC_PREPEND_FLAGS") ? getenv("NVCC_PREPEND_FLAGS") : "",
                getenv("NVCC_APPEND_FLAGS") ? getenv("NVCC_APPEND_FLAGS") : "", NULL);
    Progress progress = {build, STAGE_FRONT_END, .entry = cache_open(arena, toolchain, key)};
    Archive archive = {.bytes = {.arena = arena}};
    if (cache_read(arena, &progress.entry, &archive.bytes)) {
        archive.unread = archive.bytes.bytes;
        archive_results(&archive, build);
        progress.stage = STAGE_DONE;
        return progress;
    }
    const Toolkit *toolkit = &toolchain->toolkit;
    FOR_EACH(path, headers) list_add(arena, &progress.entry.files, *path);
    strings_add(arena, &progress.entry.files, toolkit->nvcc, toolkit->ptxas, find_libdevice(arena, toolkit),
                NULL);
    return progress;
}

static bool run_round(Arena *arena, const Toolchain *toolchain, Progress *all, size_t count, size_t *running,
                      Error *error) {
    Job *jobs = arena_new(arena, Job, count);
    Progress **owners = arena_new(arena, Progress *, count);
    Stage earliest = STAGE_DONE;
    *running = 0;
    for (Progress *at = all; at < all + count; at++) {
        if (at->stage == STAGE_DONE) continue;
        if (at->stage < earliest) earliest = at->stage;
        owners[*running] = at;
        jobs[(*running)++] = next_job(arena, toolchain, at);
    }
    static const char *const activities[] = {"compiling device functions", "running the back end",
                                             "assembling", NULL};
    if (*running && !run_jobs(arena, jobs, *running, toolchain->jobs, activities[earliest], error))
        return false;
    for (size_t i = 0; i < *running; i++) {
        if (!take_result(arena, owners[i], &jobs[i], error)) return false;
        if (owners[i]->stage != STAGE_DONE) continue;
        Archive archive = {.bytes = {.arena = arena}};
        archive_results(&archive, owners[i]->build);
        cache_write(arena, &owners[i]->entry, &archive.bytes);
    }
    return true;
}

bool builds_run(Arena *arena, Toolchain *toolchain, Strings headers, ProbeBuilds builds, Error *error) {
    Progress *all = arena_new(arena, Progress, builds.count);
    size_t running = 0;
    for (size_t i = 0; i < builds.count; i++) {
        all[i] = start(arena, toolchain, headers, &builds.items[i]);
        running += all[i].stage != STAGE_DONE;
    }
    if (!running) return true;
    Scratch scratch;
    if (!clang_check(arena, toolchain, error) || !scratch_open(arena, &scratch, error)) return false;
    for (size_t i = 0; i < builds.count; i++) all[i].output = format(arena, "%s/%zu.ptx", scratch.path, i);
    bool ok = true;
    while (ok && running) ok = run_round(arena, toolchain, all, builds.count, &running, error);
    scratch_close(&scratch);
    return ok;
}
