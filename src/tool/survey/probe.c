#include "survey/probe.h"

#include <stdlib.h>
#include <string.h>

/* Each probe stands in a "file" of this name and its number, so that clang's diagnostics say whose they are.
 */
#define PROBE_PLACE "<probe>"

/* Every batch reads the toolkit's headers again, at half a second and 150 MB, so more than this gain little.
 */
enum { MOST_TOOLKIT_BATCHES = 4 };

const char *probe_symbol(Arena *arena, size_t index) {
    return format(arena, "texprobe_%zu", index);
}

static void add_probe(Text *source, const Call *call, size_t index) {
    text_add(source, "#line %zu \"" PROBE_PLACE "\"\n%s(%zu, %s, (", index + 1,
             type_is_void(call->wrapper.result) ? "TP_PROBE_VOID" : "TP_PROBE_VALUE", index,
             type_c_name(source->arena, call->wrapper.result));
    for (size_t i = 0; i < call->argument_types.count; i++)
        text_add(source, "%s%s *a%zu", i ? ", " : "", call->argument_types.items[i], i);
    Type result = call->wrapper.result;
    text_add(source, "), %s%s(",
             type_may_be_enum(result) ? format(source->arena, "(%s)", result.scalar->c_name) : "",
             call->callee);
    for (size_t i = 0; i < call->argument_types.count; i++) text_add(source, "%s*a%zu", i ? ", " : "", i);
    text_add(source, "))\n");
}

static Job batch_job(Arena *arena, Toolchain toolchain, const Batch *batch) {
    const Unit *unit = batch->unit;
    toolchain.arch = unit->arch;
    Job job = clang_job(arena, &toolchain, unit->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &job.argv, *flag);
    if (unit->origin == ORIGIN_TOOLKIT)
        strings_add(arena, &job.argv, "-ferror-limit=0", "-ftemplate-backtrace-limit=0", NULL);
    else
        strings_add(arena, &job.argv, "-gline-tables-only", "-fdebug-compilation-dir=.", NULL);
    strings_add(arena, &job.argv, "-include", format(arena, "%s/call.cuh", toolchain.probes), "-w", "-O0",
                "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-", JOB_INPUT_PATH, NULL);
    text_add(&job.input, "%s", text_string(&unit->source));
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->calls[i].failure) add_probe(&job.input, &batch->calls[i], i);
    return job;
}

/* Gives each error to the probe that it, or a note under it, points at. Returns whether any was new. */
static bool blame_calls(Arena *arena, const Batch *batch, const char *diagnostics) {
    bool blamed = false;
    const char *reason = NULL;
    Strings lines = split(arena, diagnostics, "\n");
    FOR_EACH(line, lines) {
        const char *message = strstr(*line, ": error: ");
        if (message) reason = message + strlen(": error: ");
        if (!reason || !starts_with(*line, PROBE_PLACE ":")) continue;
        size_t index = strtoul(*line + strlen(PROBE_PLACE ":"), NULL, 10) - 1;
        if (index >= batch->count || batch->calls[index].failure) continue;
        batch->calls[index].failure = format(arena, "clang says: %s", reason);
        blamed = true;
    }
    return blamed;
}

static Batches make_batches(Arena *arena, size_t jobs, Unit *units, size_t unit_count) {
    Batches batches = {0};
    for (Unit *unit = units; unit < units + unit_count; unit++) {
        size_t parts = jobs < MOST_TOOLKIT_BATCHES ? jobs : MOST_TOOLKIT_BATCHES;
        if (unit->origin != ORIGIN_TOOLKIT) parts = 1;
        for (size_t part = 0; part < parts; part++) {
            size_t first = unit->calls.count * part / parts, end = unit->calls.count * (part + 1) / parts;
            list_add(arena, &batches, (Batch){unit, unit->calls.items + first, end - first, {0}});
        }
    }
    return batches;
}

bool probe_compile(Arena *arena, const Toolchain *toolchain, Unit *units, size_t unit_count, Batches *batches,
                   Strings *dependencies, Error *error) {
    *batches = make_batches(arena, toolchain->jobs, units, unit_count);
    Job *jobs = arena_new(arena, Job, batches->count);
    /* A round that fails takes at least one call out, so this ends. */
    for (;;) {
        size_t count = 0;
        FOR_EACH(batch, *batches) {
            if (!batch->bitcode.size) jobs[count++] = batch_job(arena, *toolchain, batch);
        }
        if (!count) return true;
        if (!run_jobs(arena, jobs, count, toolchain->jobs, "compiling probes", error)) return false;

        const Job *job = jobs;
        FOR_EACH(batch, *batches) {
            if (batch->bitcode.size) continue;
            const char *diagnostics = text_string(&job->errors);
            if (job->status == 0 && job->output.size) {
                batch->bitcode = job->output;
                clang_add_dependencies(arena, job, dependencies);
            } else if (batch->unit->origin != ORIGIN_TOOLKIT) {
                batch->unit->diagnostics = diagnostics;
                return fail(error, "clang cannot compile the probe file:\n%s", diagnostics);
            } else if (!blame_calls(arena, batch, diagnostics)) {
                return fail(
                    error,
                    "clang %s cannot compile for CUDA %s. `texprobe doctor` checks the toolchain.\n%.2000s",
                    toolchain->clang_version, toolchain->toolkit.version, diagnostics);
            }
            job++;
        }
    }
}
