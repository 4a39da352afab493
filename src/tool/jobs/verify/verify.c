#include "jobs/verify/verify.h"

#include "emit/emit.h"
#include "jobs/verify/compile.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/progress.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool check_nvcc(Arena *arena, const Toolchain *toolchain, Error *error) {
    const Toolkit *toolkit = &toolchain->toolkit;
    if (!toolkit->nvcc || !toolkit->ptxas)
        return fail(error, "CUDA %s in %s has no %s, which verify needs. Install it, or pass --cuda-path.",
                    toolkit->version, toolkit->root, toolkit->nvcc ? "ptxas" : "nvcc");
    Job job = {0};
    strings_add(arena, &job.argv, toolkit->nvcc, "--list-gpu-code", NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    Strings known = split(arena, text_string(&job.output), " \r\n");
    return job.status != 0 || strings_contain(known, format(arena, "sm_%d", arch_number(toolchain->arch))) ||
           fail(error, "the nvcc of CUDA %s cannot compile for %s. Pass --arch one of %s.", toolkit->version,
                toolchain->arch, join(arena, known, ", "));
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

static bool build_cases(Arena *arena, const Toolchain *toolchain, const Catalog *catalog, const char *include,
                        CasePointers cases, Error *error) {
    Scratch scratch;
    if (!scratch_open(arena, &scratch, error)) return false;
    bool ok = check_nvcc(arena, toolchain, error) &&
              make_link(arena, toolchain->toolkit.include, scratch.path, "toolkit", error) &&
              (include ? link_headers(arena, include, scratch.path, error)
                       : write_headers(arena, catalog, scratch.path, error)) &&
              compile_cases(arena, toolchain, catalog, scratch.path, cases, error);
    scratch_close(&scratch);
    return ok;
}

static bool is_unavailable(const Case *item, int arch) {
    return item->wrapper->min_arch > arch ||
           (item->builds[SIDE_WRAPPER].needs_newer_gpu && !item->builds[SIDE_BUILTIN].machine_code.size);
}

static Dataflow catalog_dataflow(Arena *arena, const Case *item) {
    return dataflow_read(arena, item, case_catalog_ptx(arena, item));
}

/* Returns whether there is a mismatch, and then puts it in the finding. */
static bool differs(Arena *arena, Finding *finding, Cause cause, Dataflow expected) {
    Mismatches mismatches = dataflow_compare(arena, &expected, &finding->found);
    if (!mismatches.count) return false;
    finding->cause = cause;
    finding->expected = expected;
    finding->mismatches = mismatches;
    return true;
}

/* Any disagreement is a failure, until there is evidence against nvcc. */
static Finding judge(Arena *arena, const Case *item) {
    const Build *wrapper = &item->builds[SIDE_WRAPPER], *builtin = &item->builds[SIDE_BUILTIN];
    Finding finding = {.item = item, .verdict = VERDICT_FAILED};
    if (wrapper->rejection || builtin->rejection) {
        finding.cause = wrapper->rejection ? CAUSE_WRAPPER_REJECTED : CAUSE_BUILTIN_REJECTED;
        finding.rejection = wrapper->rejection ? wrapper->rejection : builtin->rejection;
        return finding;
    }
    finding.found = dataflow_read(arena, item, wrapper->ptx);
    if (builtin->ptx) {
        finding.same_machine_code =
            wrapper->machine_code.size == builtin->machine_code.size &&
            memcmp(wrapper->machine_code.bytes, builtin->machine_code.bytes, wrapper->machine_code.size) == 0;
        finding.expected = dataflow_read(arena, item, builtin->ptx);
        finding.cause = CAUSE_MACHINE_CODE;
        if (differs(arena, &finding, CAUSE_DIFFERS_FROM_BUILTIN, finding.expected) ||
            !finding.same_machine_code)
            return finding;
    }
    if (!differs(arena, &finding, CAUSE_DIFFERS_FROM_CATALOG, catalog_dataflow(arena, item)))
        finding.verdict = builtin->ptx ? VERDICT_IDENTICAL : VERDICT_ASSEMBLED;
    return finding;
}

static bool are_siblings(const Case *a, const Case *b) {
    return a->wrapper != b->wrapper && a->index == b->index &&
           a->wrapper->is_sparse == b->wrapper->is_sparse &&
           equal(a->wrapper->function, b->wrapper->function);
}

/* A sibling takes a side only if it has that side's value for every part in dispute. */
static void poll_siblings(Cases cases, Finding *finding) {
    Arena scratch = {0};
    FOR_EACH(sibling, cases) {
        if (!sibling->builds[SIDE_BUILTIN].ptx || !are_siblings(sibling, finding->item)) continue;
        Dataflow dataflow = dataflow_read(&scratch, sibling, sibling->builds[SIDE_BUILTIN].ptx);
        bool with_wrapper = true, with_builtin = true;
        FOR_EACH(mismatch, finding->mismatches) {
            const char *value = dataflow_fact(&dataflow, mismatch->part);
            with_wrapper &= equal(value, mismatch->found);
            with_builtin &= equal(value, mismatch->expected);
        }
        finding->evidence.siblings_with_wrapper += with_wrapper;
        finding->evidence.siblings_with_builtin += with_builtin;
    }
    arena_free(&scratch);
}

/* clang is asked afresh: the catalog came from it once, but the catalog is under test too. */
static bool weigh_evidence(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Cases cases,
                           Report *report, Error *error) {
    CasePointers suspects = {0};
    FOR_EACH(finding, report->findings) {
        if (finding->cause != CAUSE_DIFFERS_FROM_BUILTIN) continue;
        poll_siblings(cases, finding);
        Evidence *evidence = &finding->evidence;
        Dataflow described = catalog_dataflow(arena, finding->item);
        evidence->asked_clang = evidence->siblings_with_wrapper > evidence->siblings_with_builtin &&
                                !dataflow_compare(arena, &described, &finding->found).count;
        if (evidence->asked_clang) list_add(arena, &suspects, &cases.items[finding->item - cases.items]);
    }
    if (!suspects.count) return true;
    const char **ptx = arena_new(arena, const char *, suspects.count);
    if (!compile_with_clang(arena, toolchain, catalog, suspects, ptx, error)) return false;
    FOR_EACH(finding, report->findings) {
        const char *kernel = finding->evidence.asked_clang ? *ptx++ : NULL;
        if (!kernel) continue;
        Dataflow clang = dataflow_read(arena, finding->item, kernel);
        finding->evidence.clang_with_wrapper = !dataflow_compare(arena, &clang, &finding->found).count;
        if (finding->evidence.clang_with_wrapper) finding->verdict = VERDICT_NVCC_FAULT;
    }
    return true;
}

/* Most cases leave nothing to report, so each is first judged in memory that is given back. */
static Verdict first_verdict(const Case *item) {
    Arena scratch = {0};
    Verdict verdict = judge(&scratch, item).verdict;
    arena_free(&scratch);
    return verdict;
}

bool verify(Arena *arena, Toolchain *toolchain, const Catalog *catalog, const char *include, Report *report,
            Error *error) {
    Cases cases = cases_list(arena, catalog);
    if (!cases.count)
        return fail(error, "the catalog has no wrapper to verify. `texprobe generate` writes a new one.");
    int arch = arch_number(toolchain->arch);
    CasePointers available = {0};
    FOR_EACH(item, cases) {
        if (!is_unavailable(item, arch)) list_add(arena, &available, item);
    }
    if (!build_cases(arena, toolchain, catalog, include, available, error)) return false;

    progress_show("comparing");
    *report = (Report){.case_count = cases.count};
    FOR_EACH(item, cases) {
        Verdict verdict = is_unavailable(item, arch) ? VERDICT_UNAVAILABLE : first_verdict(item);
        if (verdict == VERDICT_UNAVAILABLE && !strings_contain(report->unavailable, item->wrapper->name))
            list_add(arena, &report->unavailable, item->wrapper->name);
        if (verdict != VERDICT_FAILED) {
            report->counts[verdict]++;
            continue;
        }
        Finding finding = judge(arena, item);
        if (case_has_side(item, SIDE_BUILTIN)) finding.call = case_call(arena, catalog, item, SIDE_BUILTIN);
        finding.wrapper_call = case_call(arena, catalog, item, SIDE_WRAPPER);
        list_add(arena, &report->findings, finding);
    }
    if (!weigh_evidence(arena, toolchain, catalog, cases, report, error)) return false;
    FOR_EACH(finding, report->findings) report->counts[finding->verdict]++;
    return true;
}
