#include "jobs/verify/verify.h"

#include "emit/emit.h"
#include "jobs/verify/compile.h"
#include "jobs/verify/judge.h"
#include "toolchain/nvcc.h"
#include "toolchain/ptxas.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/progress.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool check_nvcc(Arena *arena, const Toolchain *toolchain, Error *error) {
    const Toolkit *toolkit = &toolchain->toolkit;
    Strings known;
    return nvcc_check(arena, toolkit, error) && nvcc_architectures(arena, toolkit, &known, error) &&
           (strings_contain(known, format(arena, "sm_%d", arch_number(toolchain->arch))) ||
            fail(error, "the nvcc of CUDA %s cannot compile for %s. Pass --arch one of %s.", toolkit->version,
                 toolchain->arch, join(arena, known, ", ")));
}

/* Headers are reached through links, because nvcc would split an -I path at its commas and hand it to a
 * shell. */
static bool make_link(Arena *arena, const char *target, const char *directory, const char *name,
                      Error *error) {
    const char *absolute = path_resolve(arena, target);
    return (absolute && symlink(absolute, format(arena, "%s/%s", directory, name)) == 0) ||
           fail(error, "cannot link %s into %s: %s. Set TMPDIR to another directory.", target, directory,
                strerror(errno));
}

static bool link_headers(Arena *arena, const char *include, const char *directory, Error *error) {
    if (!is_file(format(arena, "%s/texprobe/device.h", include)))
        return fail(error, "%s/texprobe/device.h is missing. `texprobe generate` writes it.", include);
    return make_link(arena, include, directory, "include", error);
}

static bool write_headers(Arena *arena, const Catalog *catalog, const char *directory, Error *error) {
    Outputs outputs = {.arena = arena};
    if (!output_c.emit(catalog, &outputs, error)) return false;
    FOR_EACH(file, outputs.files) {
        const char *path = format(arena, "%s/%s", directory, file->path);
        if (!make_directories(arena, path_parent(arena, path), error) ||
            !file_write(path, file->text->bytes, file->text->size, error))
            return false;
    }
    return true;
}

static bool choose_available(Arena *arena, const Toolchain *toolchain, Cases cases, CasePointers *available,
                             Error *error) {
    int ptx_version;
    if (!ptxas_version(arena, toolchain->toolkit.ptxas, &ptx_version, error)) return false;
    FOR_EACH(item, cases) {
        item->is_available &= wrapper_ptx_version(item->wrapper) <= ptx_version;
        if (item->is_available) list_add(arena, available, item);
    }
    return true;
}

static bool build_cases(Arena *arena, const Toolchain *toolchain, const Request *request, Cases all,
                        Error *error) {
    Scratch scratch;
    CasePointers cases = {0};
    if (!scratch_open(arena, &scratch, error)) return false;
    bool ok = check_nvcc(arena, toolchain, error) && choose_available(arena, toolchain, all, &cases, error) &&
              make_link(arena, toolchain->toolkit.include, scratch.path, "toolkit", error) &&
              (request->include ? link_headers(arena, request->include, scratch.path, error)
                                : write_headers(arena, request->catalog, scratch.path, error)) &&
              compile_cases(arena, toolchain, request->catalog, scratch.path, cases, error);
    scratch_close(&scratch);
    return ok;
}

/* The cases of a wrapper stand together. */
static Cases cases_of_wrapper(Cases all, Case *first) {
    Cases cases = {.items = first};
    while (first + cases.count < all.items + all.count && first[cases.count].wrapper == first->wrapper)
        cases.count++;
    return cases;
}

bool verify(Arena *arena, Toolchain *toolchain, const Request *request, Report *report, Error *error) {
    const Catalog *catalog = request->catalog;
    Cases cases = cases_list(arena, request, toolchain->arch);
    if (!cases.count)
        return fail(error, "the catalog has no wrapper to verify. `texprobe generate` writes a new one.");
    Functions functions;
    if (!build_cases(arena, toolchain, request, cases, error) ||
        !functions_build(arena, toolchain, catalog, &functions, error))
        return false;

    progress_show("comparing");
    *report = (Report){0};
    for (size_t next = 0; next < cases.count;) {
        Cases own = cases_of_wrapper(cases, &cases.items[next]);
        if (own.items->wrapper->origin == ORIGIN_USER)
            judge_user_wrapper(arena, catalog, own, &functions, report);
        else
            judge_shipped_wrapper(arena, catalog, own, report);
        next += own.count;
    }
    if (!weigh_evidence(arena, toolchain, catalog, cases, report, error)) return false;
    FOR_EACH(finding, report->findings) report->counts[finding->verdict]++;
    FOR_EACH(item, cases) report->case_count += item->context == CONTEXT_ALONE;
    return true;
}
