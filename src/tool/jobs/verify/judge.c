/* A wrapper that ships with texprobe is one instruction, so what its kernel does can be written down for all
 * arguments at once (dataflow.h), and its machine code must be the builtin's. A user's may be any asm, which
 * a compiler can arrange in many ways, so it is run beside its source instead (trial.h). */
#include "jobs/verify/judge.h"

#include "jobs/verify/compile.h"

#include <string.h>

static bool is_unavailable(const Case *item) {
    return !item->is_available ||
           (item->builds[SIDE_WRAPPER].needs_newer_gpu && !item->builds[SIDE_BUILTIN].machine_code.size);
}

static bool has_same_machine_code(const Case *item) {
    const Text *ours = &item->builds[SIDE_WRAPPER].machine_code,
               *theirs = &item->builds[SIDE_BUILTIN].machine_code;
    return ours->size && ours->size == theirs->size && memcmp(ours->bytes, theirs->bytes, ours->size) == 0;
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
        finding.same_machine_code = has_same_machine_code(item);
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

/* Most cases leave nothing to report, so each is first judged in memory that is given back. */
static Verdict first_verdict(const Case *item) {
    Arena scratch = {0};
    Verdict verdict = judge(&scratch, item).verdict;
    arena_free(&scratch);
    return verdict;
}

static void add_finding(Arena *arena, const Catalog *catalog, Finding finding, Report *report) {
    if (finding.item->builds[SIDE_BUILTIN].is_wanted)
        finding.call = case_call(arena, catalog, finding.item, SIDE_BUILTIN);
    finding.wrapper_call = case_call(arena, catalog, finding.item, SIDE_WRAPPER);
    list_add(arena, &report->findings, finding);
}

static Finding finding_of(Arena *arena, const Case *item, Cause cause, Difference difference) {
    Finding finding = {.item = item, .verdict = VERDICT_FAILED, .cause = cause, .difference = difference};
    finding.expected.lines = difference.expected;
    finding.found.lines = difference.found;
    finding.same_machine_code = has_same_machine_code(item);
    list_add(arena, &finding.mismatches, difference.mismatch);
    return finding;
}

static void count(Arena *arena, const Case *item, Verdict verdict, Report *report) {
    if (verdict == VERDICT_UNAVAILABLE && !strings_contain(report->unavailable, item->wrapper->name))
        list_add(arena, &report->unavailable, item->wrapper->name);
    report->counts[verdict]++;
}

/* Returns whether the case has a kernel under a condition, and that shows a fault. */
static bool is_lifted(Arena *arena, Cases cases, const Case *item, Difference *difference) {
    FOR_EACH(guard, cases) {
        if (guard->context == CONTEXT_GUARD && guard->index == item->index && guard->builds[SIDE_WRAPPER].ptx)
            return trial_guard(arena, guard, difference) == TRIALS_DIFFER;
    }
    return false;
}

void judge_shipped_wrapper(Arena *arena, const Catalog *catalog, Cases cases, Report *report) {
    FOR_EACH(item, cases) {
        if (item->context != CONTEXT_ALONE) continue;
        Verdict verdict = is_unavailable(item) ? VERDICT_UNAVAILABLE : first_verdict(item);
        Difference difference;
        if (verdict == VERDICT_FAILED)
            add_finding(arena, catalog, judge(arena, item), report);
        else if (verdict != VERDICT_UNAVAILABLE && is_lifted(arena, cases, item, &difference))
            add_finding(arena, catalog, finding_of(arena, item, CAUSE_LIFTED, difference), report);
        else
            count(arena, item, verdict, report);
    }
}

static const char *first_rejection(Cases cases, Side side) {
    FOR_EACH(item, cases) {
        if (item->builds[side].rejection) return item->builds[side].rejection;
    }
    return NULL;
}

/* NULL if its source has been compiled. */
static const char *why_unchecked(Arena *arena, Cases cases) {
    const char *rejection = first_rejection(cases, SIDE_BUILTIN);
    if (rejection) return format(arena, "The probe file is refused by %s", rejection);
    if (cases.items->probe_file) return NULL;
    if (!cases.items->wrapper->source_name)
        return "The catalog does not name the function. Run `texprobe generate` again";
    return "The probe file is not where the catalog says. Give it with --probe";
}

/* Returns whether there is a finding. */
static bool try_user_wrapper(Arena *arena, Cases cases, Functions *functions, const char **unchecked,
                             Finding *finding) {
    const char *rejection = first_rejection(cases, SIDE_WRAPPER);
    if (!rejection) rejection = name_set_find(&functions->rejections, cases.items->wrapper->name);
    *finding = (Finding){.item = cases.items,
                         .verdict = VERDICT_FAILED,
                         .cause = CAUSE_WRAPPER_REJECTED,
                         .rejection = rejection};
    if (rejection) return true;

    const Case *kernels[CONTEXT_COUNT] = {0};
    FOR_EACH(item, cases) kernels[item->context] = item;
    Difference difference;
    Outcome outcome = trial_user_wrapper(arena, kernels, functions, &difference);
    if (outcome == TRIALS_DIFFER)
        *finding =
            finding_of(arena, cases.items,
                       *unchecked ? CAUSE_DIFFERS_FROM_CATALOG : CAUSE_DIFFERS_FROM_SOURCE, difference);
    if (outcome == TRIALS_INCONCLUSIVE && !*unchecked)
        *unchecked = "The code never came to an end, or to a defined result";
    return outcome == TRIALS_DIFFER;
}

/* The trials are of the whole wrapper, so a fault is put down to its first case. */
void judge_user_wrapper(Arena *arena, const Catalog *catalog, Cases cases, Functions *functions,
                        Report *report) {
    bool is_available = !is_unavailable(cases.items);
    const char *unchecked = is_available ? why_unchecked(arena, cases) : NULL;
    Finding finding;
    bool has_failed = is_available && try_user_wrapper(arena, cases, functions, &unchecked, &finding);
    if (has_failed) add_finding(arena, catalog, finding, report);
    if (unchecked) list_add(arena, &report->unchecked, (Unchecked){cases.items->wrapper->name, unchecked});
    FOR_EACH(item, cases) {
        if (item->context != CONTEXT_ALONE || (has_failed && item == cases.items)) continue;
        Verdict passed = unchecked                     ? VERDICT_ASSEMBLED
                         : has_same_machine_code(item) ? VERDICT_IDENTICAL
                                                       : VERDICT_EQUIVALENT;
        count(arena, item,
              !is_available ? VERDICT_UNAVAILABLE
              : has_failed  ? VERDICT_FAILED
                            : passed,
              report);
    }
}

static bool are_siblings(const Case *a, const Case *b) {
    return a->wrapper != b->wrapper && a->context == b->context && a->index == b->index &&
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
bool weigh_evidence(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Cases cases, Report *report,
                    Error *error) {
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
