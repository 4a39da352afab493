#include "survey/probe.h"

#include "survey/percent.h"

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
    for (size_t i = 0; i < call->argument_types.count; i++) {
        const char *argument = format(source->arena, "*a%zu", i);
        /* A cast would bind a constant reference to a copy, and hide from the scan when it is read. */
        if (!call->references.items[i])
            argument = parameter_to_source(source->arena, &call->wrapper.parameters.items[i], argument);
        text_add(source, "%s%s", i ? ", " : "", argument);
    }
    text_add(source, "))\n");
}

/* The batch's source and its probes, for clang to preprocess or compile. */
static Job source_job(Arena *arena, Toolchain toolchain, const Batch *batch) {
    const Unit *unit = batch->unit;
    toolchain.arch = unit->arch;
    Job job = clang_job(arena, &toolchain, unit->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &job.argv, *flag);
    strings_add(arena, &job.argv, "-include", format(arena, "%s/call.cuh", toolchain.probes), "-w", NULL);
    FOR_EACH(name, batch->lacking) text_add(&job.input, "TP_LACKING(%s)\n", *name);
    text_add(&job.input, "%s", text_string(&unit->source));
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->calls[i].failure) add_probe(&job.input, &batch->calls[i], i);
    return job;
}

static Job compiling(Arena *arena, Job job, Origin origin) {
    if (origin == ORIGIN_TOOLKIT)
        strings_add(arena, &job.argv, "-ferror-limit=0", "-ftemplate-backtrace-limit=0", NULL);
    else
        strings_add(arena, &job.argv, "-gline-tables-only", "-fdebug-compilation-dir=.", NULL);
    strings_add(arena, &job.argv, "-w", "-O0", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o",
                "-", JOB_INPUT_PATH, NULL);
    return job;
}

/* Runs `job` again with the percent signs of percent.h doubled. They may come from a macro or a header, so
 * the source is preprocessed first. */
static bool retry_with_percents(Arena *arena, Toolchain toolchain, const Batch *batch, Job *job,
                                Error *error) {
    Job expansion = source_job(arena, toolchain, batch);
    strings_add(arena, &expansion.argv, "-E", JOB_INPUT_PATH, NULL);
    if (!run_jobs(arena, &expansion, 1, 1, NULL, error)) return false;
    if (expansion.status != 0) return true;
    toolchain.arch = batch->unit->arch;
    *job = compiling(arena, clang_job(arena, &toolchain, HEADERS_LEAN), batch->unit->origin);
    job->input = percents_doubled(arena, text_string(&expansion.output));
    if (!run_jobs(arena, job, 1, 1, "compiling probes", error)) return false;
    job->side = expansion.side;
    return true;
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

/* NVIDIA's headers have calls and overloads that clang's lack. Once such a call is declared, the rest of the
 * file compiles, and nvcc is asked about the functions that make it. Returns whether any was new. */
static bool note_lacking_calls(Arena *arena, Batch *batch, const char *diagnostics) {
    static const char *const marks[] = {"error: use of undeclared identifier '",
                                        "error: no matching function for call to '"};
    size_t known = batch->lacking.count;
    for (size_t i = 0; i < COUNT(marks) && batch->unit->origin == ORIGIN_USER; i++) {
        for (const char *at = diagnostics; (at = strstr(at, marks[i]));) {
            at += strlen(marks[i]);
            const char *name = copy_bytes(arena, at, strcspn(at, "'"));
            if (starts_with(name, "__") && is_identifier(name) && !strings_contain(batch->lacking, name))
                list_add(arena, &batch->lacking, name);
        }
    }
    return batch->lacking.count > known;
}

static Batches make_batches(Arena *arena, size_t jobs, Unit *units, size_t unit_count) {
    Batches batches = {0};
    for (Unit *unit = units; unit < units + unit_count; unit++) {
        size_t parts = jobs < MOST_TOOLKIT_BATCHES ? jobs : MOST_TOOLKIT_BATCHES;
        if (unit->origin != ORIGIN_TOOLKIT) parts = 1;
        for (size_t part = 0; part < parts; part++) {
            size_t first = unit->calls.count * part / parts, end = unit->calls.count * (part + 1) / parts;
            list_add(arena, &batches, (Batch){unit, unit->calls.items + first, .count = end - first});
        }
    }
    return batches;
}

bool probe_compile(Arena *arena, const Toolchain *toolchain, Unit *units, size_t unit_count, Batches *batches,
                   Strings *dependencies, Error *error) {
    *batches = make_batches(arena, toolchain->jobs, units, unit_count);
    Job *jobs = arena_new(arena, Job, batches->count);
    /* A round that fails declares a call or takes one out, so this ends. */
    for (;;) {
        size_t count = 0;
        FOR_EACH(batch, *batches) {
            if (!batch->bitcode.size)
                jobs[count++] = compiling(arena, source_job(arena, *toolchain, batch), batch->unit->origin);
        }
        if (!count) return true;
        if (!run_jobs(arena, jobs, count, toolchain->jobs, "compiling probes", error)) return false;

        Job *job = jobs;
        FOR_EACH(batch, *batches) {
            if (batch->bitcode.size) continue;
            if (strstr(text_string(&job->errors), "invalid % escape") &&
                !retry_with_percents(arena, *toolchain, batch, job, error))
                return false;
            const char *diagnostics = text_string(&job->errors);
            if (job->status == 0 && job->output.size) {
                batch->bitcode = job->output;
                clang_add_dependencies(arena, job, dependencies);
            } else if (note_lacking_calls(arena, batch, diagnostics) ||
                       blame_calls(arena, batch, diagnostics)) {
                /* The batch goes round again. */
            } else if (batch->unit->origin != ORIGIN_TOOLKIT) {
                batch->unit->diagnostics = diagnostics;
                return fail(error, "clang cannot compile the probe file:\n%s", diagnostics);
            } else {
                return fail(
                    error,
                    "clang %s cannot compile for CUDA %s. `texprobe doctor` checks the toolchain.\n%.2000s",
                    toolchain->clang_version, toolchain->toolkit.version, diagnostics);
            }
            job++;
        }
    }
}
