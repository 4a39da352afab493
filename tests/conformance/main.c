/* Runs every wrapper against a formula, and on a GPU against nvcc's builtin. See docs/conformance.md. */
#include "judge.h"
#include "target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static const char usage[] =
    "usage: conformance [--list] [PATTERN]\n"
    "Runs the wrappers whose names match, such as 'tp_tex2D*', or all of them.\n"
    "--list needs no GPU: it names each, with the number of its cases and textures.\n";

static const char *const route_names[ROUTE_COUNT] = {"the wrapper", "the wrapper with a run-time selector",
                                                     "the template of device.hpp", "the builtin"};

typedef struct {
    bool only_lists;
    int wrappers, cases, launches, verdicts[VERDICT_FAILED + 1], skipped;
} Session;

/* One wrapper, and the worst that has been found of it. */
typedef struct {
    Session *session;
    const char *name;
    int element;
    Trial trial;
    uint64_t handle;
    Verdict verdict;
    const char *reason;
} Subject;

static const Outcome *launch(Subject *subject, Route route, int selection, double selector) {
    const Trial *trial = &subject->trial;
    /* The arena does not promise the alignment of a Slot. */
    static Outcome outcomes[ROUTE_COUNT];
    Outcome *outcome = &outcomes[route];
    for (int i = 0; i < POINTS; i++) {
        Point point = trial->points[i];
        point.selector = selector;
        point_pack(trial->function, &point, subject->handle, &outcome->calls[i]);
    }
    outcome->texels = trial_first_texels(trial);
    if (outcome->texels) target_upload(outcome->texels);
    target_launch(trial->function, VARIANT(subject->element, (int)route, selection), outcome->calls);
    if (outcome->texels) target_download(outcome->texels);
    subject->session->launches++;
    return outcome;
}

static void weigh(Subject *subject, Route route, const Outcome *outcome, const Outcome *other) {
    static const char *const kinds[] = {"signed", "unsigned", "float", "normalized"};
    const Setup *setup = &subject->trial.setup;
    const char *reason;
    Verdict verdict = judge(&subject->trial, outcome, other, route == ROUTE_CONSTANT, &reason);
    if (verdict <= subject->verdict) return;
    subject->verdict = verdict;
    subject->reason = format(subject->trial.arena, "on %s, %d x %d-bit %s%s, %s %s", setup->image.shape->name,
                             setup->image.format.channels, setup->image.format.bits,
                             kinds[setup->image.format.kind], setup->is_linear ? ", linear" : "",
                             route_names[verdict == VERDICT_FAILED ? route : ROUTE_BUILTIN], reason);
}

static void run_case(Subject *subject, int selection) {
    Trial *trial = &subject->trial;
    const Function *function = trial->function;
    int selector = function->selections[selection];
    points_draw(&trial->meaning, &trial->setup, selector, trial->points);
    const Outcome *constant = launch(subject, ROUTE_CONSTANT, selection, selector);
    weigh(subject, ROUTE_CONSTANT, constant,
          function->has_builtin && target_has_builtins ? launch(subject, ROUTE_BUILTIN, selection, selector)
                                                       : NULL);
    if (function->selection_count)
        weigh(subject, ROUTE_VARIABLE, launch(subject, ROUTE_VARIABLE, 0, selector), constant);
    /* A value that is no case acts as the last. */
    if (selection == function->selection_count - 1)
        weigh(subject, ROUTE_VARIABLE, launch(subject, ROUTE_VARIABLE, 0, -1), constant);
    if (!function->elements[subject->element + 1])
        weigh(subject, ROUTE_TEMPLATE, launch(subject, ROUTE_TEMPLATE, 0, selector), constant);
}

static int case_count(const Function *function) {
    return function->selection_count ? function->selection_count : 1;
}

static void run_setups(Subject *subject, Setups setups) {
    FOR_EACH(setup, setups) {
        subject->handle = target_bind(setup);
        trial_set_up(&subject->trial, setup);
        for (int i = 0; i < case_count(subject->trial.function); i++) run_case(subject, i);
        target_unbind();
    }
}

/* Returns NULL, or why the harness cannot run the wrapper. */
static const char *understand(Subject *subject) {
    Trial *trial = &subject->trial;
    const char *problem = meaning_read(trial->arena, trial->function,
                                       trial->function->elements[subject->element], &trial->meaning);
    if (problem) return problem;
    Call call;
    const char *parameter = point_pack(trial->function, &trial->points[0], 0, &call);
    return parameter ? format(trial->arena, "no formula covers its parameter `%s`", parameter) : NULL;
}

static void examine(Subject *subject) {
    Session *session = subject->session;
    const Function *function = subject->trial.function;
    session->wrappers++;
    subject->reason = understand(subject);
    if (subject->reason) {
        subject->verdict = VERDICT_FAILED;
    } else {
        Setups setups = meaning_setups(subject->trial.arena, &subject->trial.meaning);
        if (session->only_lists) {
            printf("%s %d %zu\n", subject->name, case_count(function), setups.count);
        } else if (!target_can_run(function)) {
            printf("SKIPPED %s: needs sm_%d, PTX %d.%d%s\n", subject->name, function->min_arch,
                   function->ptx_version / 10, function->ptx_version % 10,
                   function->is_sparse ? " and sparse arrays" : "");
            session->skipped++;
            return;
        } else {
            run_setups(subject, setups);
            session->cases += case_count(function);
        }
    }
    session->verdicts[subject->verdict]++;
    if (subject->verdict != VERDICT_PASSED)
        printf("%s %s: %s\n", subject->verdict == VERDICT_FAILED ? "FAILED" : "BUILTIN WRONG", subject->name,
               subject->reason);
}

static void examine_all(Session *session, const char *pattern) {
    for (const Function *function = functions; function->name; function++) {
        for (int element = 0; function->elements[element]; element++) {
            Arena arena = {0};
            const char *type = function->elements[element];
            Subject subject = {session,
                               format(&arena, "tp_%s%s%s%s", function->name,
                                      function->is_sparse ? "_sparse" : "", *type ? "_" : "", type),
                               element, .trial = {&arena, .function = function}};
            if (fnmatch(pattern, subject.name, 0) == 0) examine(&subject);
            arena_free(&arena);
        }
    }
}

int main(int argc, char **argv) {
    Session session = {.only_lists = argc > 1 && equal(argv[1], "--list")};
    int next = session.only_lists ? 2 : 1;
    const char *pattern = next < argc ? argv[next] : "*";
    if (argc > next + 1 || *pattern == '-') {
        fputs(usage, equal(pattern, "--help") ? stdout : stderr);
        return equal(pattern, "--help") ? 0 : EXIT_USAGE;
    }
    const char *absence = session.only_lists ? NULL : target_open();
    if (absence) {
        fprintf(stderr, "conformance: skipped, for there is no GPU to use: %s.\n", absence);
        return EXIT_SKIPPED;
    }
    examine_all(&session, pattern);
    const int *verdicts = session.verdicts;
    if (!session.only_lists) {
        printf("%s: %d wrappers, %d cases, %d launches\n", target_name(), session.wrappers, session.cases,
               session.launches);
        printf("%d passed, %d of them where the builtin is wrong; %d failed; %d skipped\n",
               verdicts[VERDICT_PASSED] + verdicts[VERDICT_BUILTIN_WRONG], verdicts[VERDICT_BUILTIN_WRONG],
               verdicts[VERDICT_FAILED], session.skipped);
        target_close();
    }
    if (!session.wrappers) {
        fputs("conformance: no wrapper matches the pattern. --list names them all.\n", stderr);
        return EXIT_USAGE;
    }
    return verdicts[VERDICT_FAILED] ? EXIT_FAILED : session.skipped ? EXIT_SKIPPED : 0;
}
