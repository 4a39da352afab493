#include "jobs/audit/audit.h"

#include "jobs/lookup/advice.h"
#include "util/json.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>

/* A message without the names that it quotes, which is then the same for each function that gets it. */
static const char *without_names(Arena *arena, const char *message) {
    Text text = {.arena = arena};
    for (const char *at = message; *at; at++) {
        const char *end = *at == '\'' || *at == '"' ? strchr(at + 1, *at) : NULL;
        text_add(&text, "%.*s", end ? 3 : 1, end ? "..." : at);
        if (end) at = end;
    }
    return text_string(&text);
}

static void omit(Arena *arena, Audit *audit, const DeviceFunction *function, const char *reason) {
    Omission *found = NULL;
    FOR_EACH(omission, audit->omissions) {
        if (equal(omission->reason, reason)) found = omission;
    }
    if (!found) {
        list_add(arena, &audit->omissions, (Omission){.reason = reason});
        found = &audit->omissions.items[audit->omissions.count - 1];
    }
    list_add(arena, &found->functions, function);
}

/* Causes are of one family if their opcodes differ only in width, scope or cache hint; that is, if they agree
 * once each opcode is cut down to its operation and the kind of its last type. */
static const char *family_of(Arena *arena, const char *cause) {
    Strings words = split(arena, cause, " ,"), kept = {0};
    FOR_EACH(word, words) {
        const char *last = strrchr(*word, '.');
        bool is_type = last && strpbrk(last, "0123456789");
        list_add(
            arena, &kept,
            format(arena, "%.*s%.*s", (int)strcspn(*word, "."), *word, is_type ? 2 : 0, last ? last : ""));
    }
    return join(arena, kept, " ");
}

static const char *reproducer_of(Arena *arena, const DeviceFunction *function, ProbeKind probe) {
    DeviceFunctions one = {&function, .count = 1};
    return format(arena, "%s%s\n", probe_includes(arena, one),
                  probe_text(arena, function, probe, "reproduce"));
}

static bool share_header(const DeviceFunction *a, const DeviceFunction *b) {
    return strncmp(a->file, b->file, strcspn(a->file, ".") + strlen(".h")) == 0; /* a .hpp goes with its .h */
}

/* Without a cause, a family is the functions whose names start alike. clang gives one reason for nearly all
 * that it lacks, so those are told header by header. */
static bool is_of_family(Arena *arena, const Finding *finding, const DeviceFunction *function,
                         Verdict verdict) {
    enum { STEM_LENGTH = 6 };
    if (finding->harm != verdict.harm || !finding->cause != !verdict.cause) return false;
    if (verdict.harm == HARM_MISSING && !share_header(finding->functions.items[0], function)) return false;
    if (verdict.cause) return equal(family_of(arena, finding->cause), family_of(arena, verdict.cause));
    const char *first = unqualified_name(finding->functions.items[0]->name),
               *name = unqualified_name(function->name);
    return strncmp(first, name, strspn(name, "_") + STEM_LENGTH) == 0;
}

static void add_verdict(Arena *arena, Audit *audit, const DeviceFunction *function, Verdict verdict) {
    FOR_EACH(finding, audit->findings) {
        if (!is_of_family(arena, finding, function, verdict)) continue;
        list_add(arena, &finding->functions, function);
        return;
    }
    Finding finding = {verdict.harm, verdict.cause, .example = verdict.example,
                       .reproducer = reproducer_of(arena, function, verdict.probe)};
    list_add(arena, &finding.functions, function);
    list_add(arena, &audit->findings, finding);
}

static Verdict judge(Arena *arena, const Lowering *lowering) {
    const Compiled *clang = &lowering->by[COMPILER_CLANG], *nvcc = &lowering->by[COMPILER_NVCC];
    if (clang->failure) return (Verdict){HARM_MISSING, .cause = without_names(arena, clang->failure)};
    return judge_function(arena, &(Comparison){lowering->function, {"clang", "nvcc"}, {clang, nvcc}});
}

typedef struct {
    const DeviceFunction *function;
    Verdict verdict;
} Judged;

/* By harm. Then shorter names come first, since a family is known by its first few and those are the ones in
 * use: sqrtf before norm3df. Then as the headers have them. */
static int compare_judged(const void *left, const void *right) {
    const Judged *a = left, *b = right;
    if (a->verdict.harm != b->verdict.harm) return a->verdict.harm < b->verdict.harm ? -1 : 1;
    size_t a_size = strlen(a->function->name), b_size = strlen(b->function->name);
    if (a_size != b_size) return a_size < b_size ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static void judge_all(Arena *arena, Lowerings lowerings, Audit *audit) {
    LIST(Judged) judged = {arena_new(arena, Judged, lowerings.count + 1), .capacity = lowerings.count + 1};
    for (size_t i = 0; i < lowerings.count; i++) {
        const Lowering *lowering = &lowerings.items[i];
        const char *refusal = lowering->by[COMPILER_NVCC].failure;
        if (i % 50 == 0) progress_show("comparing (%zu of %zu)", i + 1, lowerings.count);
        if (refusal)
            omit(arena, audit, lowering->function,
                 format(arena, "nvcc refuses it for %s: %s", lowering->arch, without_names(arena, refusal)));
        Verdict verdict = refusal ? (Verdict){.harm = HARM_NONE} : judge(arena, lowering);
        audit->answered += !refusal;
        audit->agreeing += !refusal && verdict.harm == HARM_NONE;
        if (verdict.harm != HARM_NONE) list_add(arena, &judged, (Judged){lowering->function, verdict});
    }
    qsort(judged.items, judged.count, sizeof *judged.items, compare_judged);
    FOR_EACH(at, judged) add_verdict(arena, audit, at->function, at->verdict);
}

static bool refuse_pattern(Arena *arena, const DeviceLibrary *library, const char *pattern, Error *error) {
    Strings nearest = nearest_names(arena, pattern, device_function_names(arena, library));
    return fail(error, "no device function of CUDA %s matches \"%.200s\". %s",
                library->toolchain.toolkit.version, pattern,
                nearest.count ? format(arena, "Did you mean %s?", join(arena, nearest, ", "))
                              : "Try a part of a name, such as atomic.");
}

bool audit_run(Arena *arena, const Settings *settings, const char *pattern, Audit *audit, Error *error) {
    DeviceLibrary library;
    if (!device_library_open(arena, settings, &library, error) ||
        !clang_check(arena, &library.toolchain, error))
        return false;
    const Toolchain *toolchain = &library.toolchain;
    *audit = (Audit){toolchain->toolkit.version, toolchain->clang_version, .arch = toolchain->arch};
    FOR_EACH(function, library.declarations.functions) {
        if (!device_function_matches(function, pattern)) continue;
        audit->declared++;
        if (function->left_out) omit(arena, audit, function, function->left_out);
    }
    if (!audit->declared) return refuse_pattern(arena, &library, pattern, error);
    Lowerings lowerings;
    if (!lower_functions(arena, &library, device_functions_matching(arena, &library, pattern),
                         LOWER_SEQUENCES, &lowerings, error))
        return false;
    judge_all(arena, lowerings, audit);
    return true;
}

bool audit_found_other_meaning(const Audit *audit) {
    return audit->findings.count && audit->findings.items[0].harm <= HARM_PRECISION;
}

static json_t *calls_to_json(Arena *arena, DeviceFunctions functions) {
    json_t *calls = json_array();
    FOR_EACH(function, functions) json_array_append_new(calls, text_to_json(device_call(arena, *function)));
    return calls;
}

json_t *audit_to_json(Arena *arena, const Audit *audit) {
    json_t *findings = json_array(), *omissions = json_array();
    FOR_EACH(at, audit->findings) {
        json_array_append_new(findings,
                              json_pack("{ss so so so so}", "harm", harm_names[at->harm], "cause",
                                        text_to_json(at->cause), "calls", calls_to_json(arena, at->functions),
                                        "example", text_to_json(at->example), "reproducer",
                                        text_to_json(at->reproducer)));
    }
    FOR_EACH(at, audit->omissions) {
        json_array_append_new(omissions, json_pack("{so so}", "reason", text_to_json(at->reason), "calls",
                                                   calls_to_json(arena, at->functions)));
    }
    return json_pack("{si ss ss ss sI sI sI so so}", "format", 1, "toolkit", audit->toolkit, "clang",
                     audit->clang, "arch", audit->arch, "declared", (json_int_t)audit->declared, "answered",
                     (json_int_t)audit->answered, "agreeing", (json_int_t)audit->agreeing, "findings",
                     findings, "left_out", omissions);
}
