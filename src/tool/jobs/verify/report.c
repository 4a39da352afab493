#include "jobs/verify/report.h"

#include "util/json.h"
#include "util/progress.h"

static const char *const verdict_names[VERDICT_COUNT] = {"identical",   "equivalent", "assembled",
                                                         "unavailable", "nvcc_fault", "failed"};
static const char *const cause_names[CAUSE_COUNT] = {"wrapper_rejected",
                                                     "builtin_rejected",
                                                     "differs_from_builtin",
                                                     "differs_from_catalog",
                                                     "machine_code",
                                                     "differs_from_source",
                                                     "lifted"};

static json_t *evidence_to_json(const Evidence *evidence) {
    return json_pack("{sI sI so}", "siblings_with_wrapper", (json_int_t)evidence->siblings_with_wrapper,
                     "siblings_with_builtin", (json_int_t)evidence->siblings_with_builtin,
                     "clang_with_wrapper",
                     evidence->asked_clang ? json_boolean(evidence->clang_with_wrapper) : json_null());
}

static json_t *finding_to_json(const Finding *finding) {
    json_t *object = json_pack("{ss ss ss ss? ss}", "verdict", verdict_names[finding->verdict], "cause",
                               cause_names[finding->cause], "wrapper", finding->item->wrapper->name, "call",
                               finding->call, "wrapper_call", finding->wrapper_call);
    if (finding->rejection) {
        json_object_set_new(object, "message", text_to_json(finding->rejection));
        return object;
    }
    json_t *mismatches = json_array();
    FOR_EACH(at, finding->mismatches) {
        json_array_append_new(mismatches,
                              json_pack("{ss so so}", "part", at->part, "expected",
                                        text_to_json(at->expected), "found", text_to_json(at->found)));
    }
    json_object_update_new(
        object,
        json_pack("{so so so so* so*}", "expected", strings_to_json(finding->expected.lines), "found",
                  strings_to_json(finding->found.lines), "mismatches", mismatches, "same_machine_code",
                  finding->call ? json_boolean(finding->same_machine_code) : NULL, "evidence",
                  finding->cause == CAUSE_DIFFERS_FROM_BUILTIN ? evidence_to_json(&finding->evidence)
                                                               : NULL));
    const Difference *difference = &finding->difference;
    if (difference->arguments)
        json_object_update_new(object, json_pack("{ss ss ss}", "context", context_names[difference->context],
                                                 "language", language_names[difference->language],
                                                 "arguments", difference->arguments));
    return object;
}

json_t *report_to_json(const Report *report, const Toolchain *toolchain) {
    json_t *counts = json_object(), *findings = json_array(), *unchecked = json_array();
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(counts, verdict_names[verdict],
                            json_integer((json_int_t)report->counts[verdict]));
    FOR_EACH(finding, report->findings) json_array_append_new(findings, finding_to_json(finding));
    FOR_EACH(at, report->unchecked)
    json_array_append_new(unchecked,
                          json_pack("{ss so}", "wrapper", at->wrapper, "reason", text_to_json(at->reason)));
    return json_pack("{si ss ss sI so so so so}", "format", 1, "toolkit", toolchain->toolkit.version, "arch",
                     toolchain->arch, "cases", (json_int_t)report->case_count, "counts", counts, "findings",
                     findings, "unavailable", strings_to_json(report->unavailable), "unchecked", unchecked);
}

void report_warn_of_unchecked(Arena *arena, const Report *report) {
    enum { MOST_NAMES = 5 };
    for (size_t next = 0, count; next < report->unchecked.count; next += count) {
        const Unchecked *first = &report->unchecked.items[next];
        Strings names = {0};
        for (count = 0; next + count < report->unchecked.count && equal(first[count].reason, first->reason);
             count++)
            if (count < MOST_NAMES) list_add(arena, &names, first[count].wrapper);
        complain("warning: unchecked against the source: %s%s. %s.", join(arena, names, ", "),
                 count > MOST_NAMES ? format(arena, " and %zu more", count - MOST_NAMES) : "", first->reason);
    }
}
