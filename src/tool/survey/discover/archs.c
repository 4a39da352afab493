#include "survey/discover/archs.h"

#include <stdlib.h>
#include <string.h>

bool archs_list(Arena *arena, const Toolchain *toolchain, Strings *archs, Error *error) {
    Job job = {0};
    strings_add(arena, &job.argv, toolchain->clang, "--target=nvptx64-nvidia-cuda", "--print-supported-cpus",
                NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    Strings words =
        split(arena, format(arena, "%s %s", text_string(&job.output), text_string(&job.errors)), " \t\n");
    *archs = (Strings){0};
    /* The back end has families, such as sm_100f, for which the front end cannot compile. */
    FOR_EACH(word, words) {
        if (arch_number(*word) >= OLDEST_ARCH && !ends_with(*word, "f")) list_add(arena, archs, *word);
    }
    archs_sort(archs);
    return archs->count ||
           fail(error, "%s compiles for no GPU. Install a clang with the NVPTX target.", toolchain->clang);
}

static Job preprocessor(Arena *arena, const Toolchain *toolchain, const Unit *unit, const char *prelude) {
    Toolchain for_unit = *toolchain;
    for_unit.arch = unit->arch;
    Job job = clang_job(arena, &for_unit, unit->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &job.argv, *flag);
    strings_add(arena, &job.argv, "-E", "-Wno-everything", "-Wdeprecated-pragma", JOB_INPUT_PATH, NULL);
    text_add(&job.input, "%s%s", prelude, text_string(&unit->source));
    return job;
}

/* The preprocessor heads each stretch with `# 12 "file"`, and a 3 after that marks a system header. */
static const char *own_text(Arena *arena, const Job *job) {
    Text text = {.arena = arena};
    bool is_own = false;
    for (const char *at = text_string(&job->output); *at && job->status == 0;) {
        size_t size = strcspn(at, "\n");
        const char *flags = starts_with(at, "# ") ? memrchr(at, '"', size) : NULL;
        if (flags) is_own = !memchr(flags, '3', (size_t)(at + size - flags));
        if (!flags && is_own && size) text_add_bytes(&text, at, size + 1);
        at += size + (at[size] != '\0');
    }
    return text_string(&text);
}

/* Most files never ask which GPU they are for. clang warns of any use of a macro that is called deprecated,
 * so one run shows that, and saves one for each GPU. */
static const char *tripwires(Arena *arena, Strings archs) {
    Strings macros = {0};
    strings_add(arena, &macros, "__CUDA_ARCH__", "__CUDA_ARCH_LIST__", "__CUDA_ARCH_SPECIFIC__",
                "__CUDA_ARCH_FAMILY_SPECIFIC__", NULL);
    FOR_EACH(arch, archs) {
        if (arch_is_specific(*arch))
            list_add(arena, &macros, format(arena, "__CUDA_ARCH_FEAT_SM%d_ALL", arch_number(*arch)));
    }
    Text text = {.arena = arena};
    FOR_EACH(macro, macros) text_add(&text, "#ifndef %s\n#define %s 1\n#endif\n", *macro, *macro);
    FOR_EACH(macro, macros) text_add(&text, "#pragma clang deprecated(%s)\n", *macro);
    return text.bytes;
}

/* The headers that clang includes by itself are nearly all the work of preprocessing, and all that a file can
 * learn from them is their macros. So these definitions stand in for them, less those that name the GPU. */
static bool ask_for_macros(Arena *arena, const Toolchain *toolchain, Text *macros, Error *error) {
    Job job = clang_job(arena, toolchain, HEADERS_FULL);
    strings_add(arena, &job.argv, "-E", "-dM", "-w", JOB_INPUT_PATH, NULL);
    text_add(&job.input, "\n");
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    Strings lines = split(arena, text_string(&job.output), "\n");
    *macros = (Text){.arena = arena};
    FOR_EACH(line, lines) {
        if (!starts_with(*line, "#define __CUDA_ARCH_")) text_add(macros, "%s\n", *line);
    }
    return true;
}

static int distance(const char *arch, const char *wanted) {
    return 2 * abs(arch_number(arch) - arch_number(wanted)) + !equal(arch, wanted);
}

static void add_reading(Arena *arena, const char *wanted, const char *arch, const char *text,
                        Readings *readings) {
    Reading *reading = NULL;
    FOR_EACH(known, *readings) {
        if (equal(known->text, text)) reading = known;
    }
    if (!reading) {
        list_add(arena, readings, (Reading){.arch = arch, .text = text});
        reading = &readings->items[readings->count - 1];
    }
    list_add(arena, &reading->archs, arch);
    if (distance(arch, wanted) < distance(reading->arch, wanted)) reading->arch = arch;
}

static bool read_for_each(Arena *arena, Toolchain toolchain, Strings archs, const char *path,
                          Readings *readings, Error *error) {
    Arena scratch = {0};
    const char *wanted = toolchain.arch;
    Job *jobs = arena_new(&scratch, Job, archs.count);
    Text macros;
    bool ok = ask_for_macros(&scratch, &toolchain, &macros, error);
    for (size_t i = 0; ok && i < archs.count; i++) {
        Unit unit;
        toolchain.arch = archs.items[i];
        ok =
            unit_open(&scratch, &toolchain, ORIGIN_USER, (Strings){.items = &path, .count = 1}, &unit, error);
        unit.headers = HEADERS_LEAN;
        if (ok) jobs[i] = preprocessor(&scratch, &toolchain, &unit, text_string(&macros));
    }
    ok = ok && run_jobs(&scratch, jobs, archs.count, toolchain.jobs, "preprocessing for each GPU", error);
    for (size_t i = 0; ok && i < archs.count; i++)
        add_reading(arena, wanted, archs.items[i], own_text(arena, &jobs[i]), readings);
    arena_free(&scratch);
    FOR_EACH(reading, *readings) {
        if (distance(reading->arch, wanted) >= distance(readings->items[0].arch, wanted)) continue;
        Reading nearer = *reading;
        *reading = readings->items[0];
        readings->items[0] = nearer;
    }
    return ok;
}

bool archs_read(Arena *arena, const Toolchain *toolchain, Strings archs, const char *path, Readings *readings,
                Error *error) {
    Unit unit;
    *readings = (Readings){0};
    if (!unit_open(arena, toolchain, ORIGIN_USER, (Strings){.items = &path, .count = 1}, &unit, error))
        return false;
    Job job = preprocessor(arena, toolchain, &unit, tripwires(arena, archs));
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    if (strstr(text_string(&job.errors), "-Wdeprecated-pragma"))
        return read_for_each(arena, *toolchain, archs, path, readings, error);
    list_add(arena, readings, (Reading){archs, toolchain->arch, own_text(arena, &job)});
    return true;
}
