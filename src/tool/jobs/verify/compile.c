/* Kernels are compiled many to a file. When a compiler fails, its messages say which kernels to take out, and
 * the rest go round again. nvcc stops at PTX, so that a round of ptxas does not repeat the slower half. */
#include "jobs/verify/compile.h"

#include "jobs/verify/contexts.h"
#include "jobs/verify/cubin.h"
#include "ptx/reader.h"
#include "survey/nvcc_source.h"
#include "util/file.h"
#include "util/limits.h"

#include <stdlib.h>
#include <string.h>

/* nvcc spends a second on the headers of each file, and ELF numbers its sections in 16 bits. */
enum { FEWEST_IN_BATCH = 200, MOST_IN_BATCH = 3000 };

typedef struct {
    Side side;
    CasePointers cases;
    Preamble preamble;
    const char *stem;   /* the path of its files, without the extension */
    const char *header; /* the PTX that is no kernel */
    const char *input;  /* the file that is being compiled */
    size_t *lines;      /* where each case starts in that file, and then where the last one ends */
    bool is_done;
} Batch;

typedef struct {
    Arena *arena;
    const Toolchain *toolchain;
    const Catalog *catalog;
    const char *directory;
    LIST(Batch) batches;
} Compilation;

typedef struct {
    const char *program, *activity;
    const char *input_extension, *output_extension;
    const char *(*header)(const Batch *batch);
    const char *(*kernel)(const Compilation *compilation, const Batch *batch, const Case *item);
    void (*take)(Arena *arena, Batch *batch, const Text *output);
    bool is_nvcc;
    const char *flags[7];
} Stage;

static const char *source_header(const Batch *batch) {
    return batch->preamble.line;
}

static const char *source_kernel(const Compilation *compilation, const Batch *batch, const Case *item) {
    Arena *arena = compilation->arena;
    return format(arena, "%s\n",
                  (item->context == CONTEXT_ALONE ? case_source : context_source)(arena, compilation->catalog,
                                                                                  item, batch->side));
}

static const char *ptx_header(const Batch *batch) {
    return batch->header ? batch->header : "";
}

static const char *ptx_kernel(const Compilation *compilation, const Batch *batch, const Case *item) {
    (void)compilation;
    return item->builds[batch->side].ptx;
}

static int compare_with_case(const void *name, const void *item) {
    long wanted = strtol((const char *)name + strlen(KERNEL_PREFIX), NULL, 10);
    long number = strtol((*(Case *const *)item)->kernel + strlen(KERNEL_PREFIX), NULL, 10);
    return (wanted > number) - (wanted < number);
}

/* The case whose kernel `name` starts with; or NULL. */
static Case **find_case(CasePointers cases, const char *name) {
    if (!starts_with(name, KERNEL_PREFIX)) return NULL;
    return bsearch(name, cases.items, cases.count, sizeof(Case *), compare_with_case);
}

/* Gives each case's kernel to kernels[N], and returns all that is no kernel. */
static const char *split_ptx(Arena *arena, const Text *ptx, CasePointers cases, const char **kernels) {
    Arena scratch = {0};
    PtxModule module = ptx_read_module(&scratch, text_string(ptx));
    Text rest = {.arena = arena};
    size_t done = 0;
    FOR_EACH(function, module.functions) {
        Case **item = find_case(cases, function->name);
        if (!function->is_kernel) continue;
        if (item)
            kernels[item - cases.items] =
                format(arena, "%.*s\n", (int)(function->end - function->start), ptx->bytes + function->start);
        text_add_bytes(&rest, ptx->bytes + done, function->start - done);
        done = function->end;
    }
    text_add(&rest, "%s", text_string(ptx) + done);
    arena_free(&scratch);
    return rest.bytes;
}

static void take_ptx(Arena *arena, Batch *batch, const Text *output) {
    const char **kernels = arena_new(arena, const char *, batch->cases.count);
    batch->header = split_ptx(arena, output, batch->cases, kernels);
    for (size_t i = 0; i < batch->cases.count; i++) {
        Build *build = &batch->cases.items[i]->builds[batch->side];
        build->ptx = kernels[i];
        build->rest_of_module = batch->header;
        if (!build->ptx && !build->rejection) build->rejection = "nvcc: its PTX lacks the kernel";
    }
}

static void take_cubin(Arena *arena, Batch *batch, const Text *output) {
    Kernels kernels = cubin_kernels(arena, output);
    FOR_EACH(kernel, kernels) {
        Case **item = find_case(batch->cases, kernel->name);
        if (item) (*item)->builds[batch->side].machine_code = kernel->code;
    }
    FOR_EACH(item, batch->cases) {
        Build *build = &(*item)->builds[batch->side];
        if (!build->machine_code.size && !build->rejection && (*item)->context == CONTEXT_ALONE)
            build->rejection = "ptxas: its cubin lacks the kernel";
    }
}

static const char *output_path(Arena *arena, const Stage *stage, const Batch *batch) {
    return format(arena, "%s.%s", batch->stem, stage->output_extension);
}

/* Returns the number of lines that it adds. */
static size_t add_lines(Text *text, const char *lines) {
    text_add_bytes(text, lines, strlen(lines));
    size_t count = 0;
    for (const char *at = lines; *at; at++) count += *at == '\n';
    return count;
}

/* The batch is done if no kernel is left to write. */
static bool write_input(const Compilation *compilation, const Stage *stage, Batch *batch, Error *error) {
    Text text = {.arena = compilation->arena};
    batch->lines[0] = 1 + add_lines(&text, stage->header(batch));
    batch->is_done = true;
    for (size_t i = 0; i < batch->cases.count; i++) {
        batch->lines[i + 1] = batch->lines[i];
        const Case *item = batch->cases.items[i];
        if (item->builds[batch->side].rejection || (!stage->is_nvcc && item->context != CONTEXT_ALONE))
            continue;
        batch->lines[i + 1] += add_lines(&text, stage->kernel(compilation, batch, item));
        batch->is_done = false;
    }
    batch->input = format(compilation->arena, "%s.%s", batch->stem, stage->input_extension);
    return file_write(batch->input, text.bytes, text.size, error);
}

/* The line of `path` that a message points at: "PATH(7): error", "PATH, line 7; error" or, under an error in
 * a template, "at line 7 of PATH". 0 if there is none. */
static size_t line_in(const char *message, const char *path) {
    const char *at = strstr(message, path), *instance = strstr(message, "at line ");
    if (!at) return 0;
    at += strlen(path);
    if (*at == '(') return strtoul(at + 1, NULL, 10);
    if (starts_with(at, ", line ")) return strtoul(at + strlen(", line "), NULL, 10);
    return instance ? strtoul(instance + strlen("at line "), NULL, 10) : 0;
}

/* What follows "error:", "error   :" or "fatal   :"; or NULL. */
static const char *reason_in(const char *message) {
    static const char *const marks[] = {": error", "; error", "; fatal", ": fatal error"};
    for (size_t i = 0; i < COUNT(marks); i++) {
        const char *mark = strstr(message, marks[i]), *colon = mark ? strchr(mark + 1, ':') : NULL;
        if (colon) return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

/* Rejects the cases with a line from `first` to `last`. Returns whether there was a new one. */
static bool reject(Batch *batch, size_t first, size_t last, const char *reason) {
    bool is_new = false;
    for (size_t i = 0; i < batch->cases.count; i++) {
        Build *build = &batch->cases.items[i]->builds[batch->side];
        if (build->rejection || batch->lines[i] > last || batch->lines[i + 1] <= first) continue;
        build->rejection = reason;
        build->needs_newer_gpu = strstr(reason, "requires .target sm_") != NULL;
        is_new = true;
    }
    return is_new;
}

static bool blame(const Compilation *compilation, const Stage *stage, Batch *batch, const char *diagnostics) {
    Arena *arena = compilation->arena;
    const char *headers = format(arena, "%s/include/", compilation->directory), *reason = NULL;
    Strings messages = split(arena, diagnostics, "\n");
    bool blamed = false;
    FOR_EACH(message, messages) {
        if (reason_in(*message))
            reason = format(arena, "%s: %s", path_name(stage->program), reason_in(*message));
        size_t line = line_in(*message, batch->input);
        if (reason && line) blamed |= reject(batch, line, line, reason);
        /* Everything includes device.h, so one error there breaks every wrapper. */
        if (reason_in(*message) && starts_with(*message, headers))
            blamed |= reject(batch, 0, SIZE_MAX, format(arena, "nvcc: %s", *message + strlen(headers)));
    }
    /* Any other error is in the user's own file, which only clang may be able to read. */
    FOR_EACH(message, messages) {
        if (!blamed && batch->side == SIDE_BUILTIN && batch->cases.items[0]->probe_file &&
            reason_in(*message))
            blamed = reject(batch, 0, SIZE_MAX, format(arena, "%s: %s", path_name(stage->program), *message));
    }
    return blamed;
}

static bool finish(const Compilation *compilation, const Stage *stage, Batch *batch, const Job *job,
                   Error *error) {
    Arena *arena = compilation->arena;
    const char *diagnostics = format(arena, "%s%s", text_string(&job->errors), text_string(&job->output));
    if (job->status != 0)
        return blame(compilation, stage, batch, diagnostics) ||
               fail(error,
                    "%s cannot compile for %s. If %s is full, set TMPDIR; else run `texprobe "
                    "doctor`.\n%.2000s",
                    stage->program, compilation->toolchain->arch, path_parent(arena, compilation->directory),
                    diagnostics);
    Text output;
    if (!file_read(arena, output_path(arena, stage, batch), LIMIT_IR_BYTES, &output, error)) return false;
    stage->take(arena, batch, &output);
    batch->is_done = true;
    return true;
}

static bool run_stage(Compilation *compilation, const Stage *stage, Error *error) {
    Arena *arena = compilation->arena;
    FOR_EACH(batch, compilation->batches) batch->is_done = false;
    /* A round that fails takes at least one kernel out, so this ends. */
    for (;;) {
        Job *jobs = arena_new(arena, Job, compilation->batches.count), *job = jobs;
        FOR_EACH(batch, compilation->batches) {
            if (!batch->is_done && !write_input(compilation, stage, batch, error)) return false;
            if (batch->is_done) continue;
            strings_add(arena, &job->argv, stage->program,
                        format(arena, "-arch=%s", compilation->toolchain->arch), "-w", batch->input, "-o",
                        output_path(arena, stage, batch), NULL);
            for (const char *const *flag = stage->flags; *flag; flag++) list_add(arena, &job->argv, *flag);
            for (size_t i = 0; stage->is_nvcc && i < batch->preamble.flags.count; i++)
                list_add(arena, &job->argv, batch->preamble.flags.items[i]);
            job++;
        }
        if (job == jobs) return true;
        if (!run_jobs(arena, jobs, (size_t)(job - jobs), compilation->toolchain->jobs, stage->activity,
                      error))
            return false;
        job = jobs;
        FOR_EACH(batch, compilation->batches) {
            if (!batch->is_done && !finish(compilation, stage, batch, job++, error)) return false;
        }
    }
}

static void add_batches(Compilation *compilation, CasePointers cases, Side side, Preamble preamble) {
    Arena *arena = compilation->arena;
    size_t parts = (compilation->toolchain->jobs + 1) / SIDE_COUNT;
    if (parts > cases.count / FEWEST_IN_BATCH) parts = cases.count / FEWEST_IN_BATCH;
    while (parts * MOST_IN_BATCH < cases.count) parts++;
    for (size_t part = 0; part < parts; part++) {
        size_t first = cases.count * part / parts, count = cases.count * (part + 1) / parts - first;
        list_add(
            arena, &compilation->batches,
            (Batch){.side = side,
                    .cases = {.items = cases.items + first, .count = count},
                    .preamble = preamble,
                    .stem = format(arena, "%s/cases%zu", compilation->directory, compilation->batches.count),
                    .lines = arena_new(arena, size_t, count + 1)});
    }
}

static bool are_in_company(const Case *a, const Case *b) {
    return a->builds[SIDE_BUILTIN].is_wanted == b->builds[SIDE_BUILTIN].is_wanted &&
           a->probe_file == b->probe_file;
}

/* The two sides of a case must be compiled in the same company. For some GPUs ptxas turns a fetch into a
 * call, through a table whose order depends on the other kernels in the file. */
static bool add_all_batches(Compilation *compilation, CasePointers left, Error *error) {
    Arena *arena = compilation->arena;
    while (left.count) {
        const Case *first = left.items[0];
        CasePointers company = {0}, others = {0};
        FOR_EACH(item, left) list_add(arena, are_in_company(first, *item) ? &company : &others, *item);
        left = others;
        add_batches(compilation, company, SIDE_WRAPPER,
                    (Preamble){.line = "#include \"include/texprobe/device.h\"\n"});
        if (!first->builds[SIDE_BUILTIN].is_wanted) continue;
        Preamble preamble;
        const char *name = format(arena, "probes%zu", compilation->batches.count);
        if (!preamble_make(arena, compilation->directory, name, first->probe_file, &preamble, error))
            return false;
        add_batches(compilation, company, SIDE_BUILTIN, preamble);
    }
    return true;
}

bool compile_cases(Arena *arena, const Toolchain *toolchain, const Catalog *catalog, const char *directory,
                   CasePointers cases, Error *error) {
    Compilation compilation = {arena, toolchain, catalog, .directory = directory};
    if (!add_all_batches(&compilation, cases, error)) return false;
    /* The host compiler only preprocesses here, so one that is newer than the toolkit will do. nvcc 13
     * has ptxas check the PTX as well; --version skips that, and leaves the verdict to the next stage. */
    const Stage to_ptx = {toolchain->toolkit.nvcc,
                          "compiling with nvcc",
                          "cu",
                          "ptx",
                          source_header,
                          source_kernel,
                          take_ptx,
                          true,
                          {"-ptx", format(arena, "-I%s/toolkit", directory), "-allow-unsupported-compiler",
                           "-Xcudafe", "--error_limit=100000", "-Xptxas=--version"}};
    const Stage to_cubin = {toolchain->toolkit.ptxas,
                            "assembling with ptxas",
                            "ptx",
                            "cubin",
                            ptx_header,
                            ptx_kernel,
                            take_cubin,
                            false,
                            {"-m64"}};
    return run_stage(&compilation, &to_ptx, error) && run_stage(&compilation, &to_cubin, error);
}

bool compile_with_clang(Arena *arena, Toolchain *toolchain, const Catalog *catalog, CasePointers cases,
                        const char **ptx, Error *error) {
    if (!clang_check(arena, toolchain, error)) return false;
    Job job = clang_job(arena, toolchain, HEADERS_FULL);
    strings_add(arena, &job.argv, "-w", "-O2", "-S", "-o", "-", JOB_INPUT_PATH, NULL);
    Preamble preamble;
    if (!preamble_make(arena, NULL, NULL, NULL, &preamble, error)) return false;
    text_add(&job.input, "%s", preamble.line);
    FOR_EACH(item, cases) text_add(&job.input, "%s\n", case_source(arena, catalog, *item, SIDE_BUILTIN));
    if (!run_jobs(arena, &job, 1, 1, "asking clang", error)) return false;
    split_ptx(arena, &job.output, cases, ptx);
    return true;
}
