#include "cli/command.h"

#include "catalog/json.h"
#include "cli/answer.h"
#include "jobs/verify/verify.h"
#include "util/file.h"
#include "util/progress.h"

static void add_lines(Text *text, const char *label, Strings lines) {
    if (!lines.count) text_add(text, "  %-10snothing\n", label);
    FOR_EACH(line, lines) text_add(text, "  %-10s%s\n", line == lines.items ? label : "", *line);
}

static void add_evidence(Text *text, const Evidence *evidence, const char *clang_version) {
    text_add(text,
             "  evidence: of nvcc's overloads for other element types, %zu agree with the wrapper and %zu "
             "with this one",
             evidence->siblings_with_wrapper, evidence->siblings_with_builtin);
    if (evidence->asked_clang)
        text_add(text, "; clang %s %s with the wrapper", clang_version,
                 evidence->clang_with_wrapper ? "agrees" : "does not agree");
    text_add(text, "\n");
}

static void add_disagreement(Text *text, const Finding *finding, const Toolchain *toolchain) {
    const char *other = finding->cause == CAUSE_DIFFERS_FROM_CATALOG  ? "catalog"
                        : finding->cause == CAUSE_DIFFERS_FROM_SOURCE ? "source"
                                                                      : "builtin";
    const Difference *difference = &finding->difference;
    if (difference->arguments)
        text_add(text, "  called:   in %s, %s%s%s\n", language_names[difference->language],
                 context_names[difference->context], *difference->arguments ? ", with " : "",
                 difference->arguments);
    if (finding->expected.lines.count || finding->found.lines.count) {
        add_lines(text, format(text->arena, "%s:", other), finding->expected.lines);
        add_lines(text, "wrapper:", finding->found.lines);
    }
    Strings parts = {0};
    FOR_EACH(at, finding->mismatches) {
        list_add(text->arena, &parts,
                 format(text->arena, "%s is {%s} in the %s and {%s} in the wrapper", at->part,
                        at->expected ? at->expected : "", other, at->found ? at->found : ""));
    }
    if (finding->call && !difference->arguments && !finding->same_machine_code)
        list_add(text->arena, &parts, "the machine code");
    add_lines(text, "differs:", parts);
    if (finding->cause == CAUSE_DIFFERS_FROM_BUILTIN)
        add_evidence(text, &finding->evidence, toolchain->clang_version);
}

static void add_findings(Text *text, const Report *report, const Toolchain *toolchain) {
    for (size_t i = 0, next; i < report->findings.count; i = next) {
        const Finding *finding = &report->findings.items[i];
        text_add(text, "%s: %s", finding->verdict == VERDICT_FAILED ? "FAILED" : "nvcc is at fault",
                 finding->call ? finding->call : finding->wrapper_call);
        if (finding->call) text_add(text, ", against %s", finding->item->wrapper->name);
        /* One error in a header refuses every wrapper in the same words. */
        next = i + 1;
        while (next < report->findings.count && finding->rejection &&
               equal(finding->rejection, report->findings.items[next].rejection))
            next++;
        if (next - i > 1) text_add(text, ", and the next %zu cases", next - i - 1);
        text_add(text, "\n");
        if (finding->rejection)
            text_add(text, "  the %s is refused by %s\n",
                     finding->cause == CAUSE_BUILTIN_REJECTED ? "builtin" : "wrapper", finding->rejection);
        else
            add_disagreement(text, finding, toolchain);
        text_add(text, "\n");
    }
}

static void print_report(Arena *arena, const Report *report, const Toolchain *toolchain) {
    Text text = {.arena = arena};
    add_findings(&text, report, toolchain);
    const size_t *counts = report->counts;
    text_add(&text,
             "CUDA %s, %s, %zu cases: %zu identical to the builtin, %s%zu assembled (no builtin), "
             "%zu unavailable, %zu wrong in nvcc, %zu failed.\n",
             toolchain->toolkit.version, toolchain->arch, report->case_count, counts[VERDICT_IDENTICAL],
             counts[VERDICT_EQUIVALENT]
                 ? format(arena, "%zu equivalent to their source, ", counts[VERDICT_EQUIVALENT])
                 : "",
             counts[VERDICT_ASSEMBLED], counts[VERDICT_UNAVAILABLE], counts[VERDICT_NVCC_FAULT],
             counts[VERDICT_FAILED]);
    (void)fputs(printable(arena, text.bytes), stdout);
}

/* Those that are given come first, and so take the place of any that the catalog remembers. */
static Strings probe_files(Arena *arena, const Arguments *arguments, const Catalog *catalog,
                           const char *path) {
    Strings files = {0};
    FOR_EACH(file, arguments->probes) list_add(arena, &files, *file);
    if (!path) return files;
    const char *folder = is_directory(path) ? path : path_parent(arena, path);
    FOR_EACH(file, catalog->provenance.probe_files) {
        const char *found = format(arena, "%s/%s", folder, *file);
        if (is_file(found)) list_add(arena, &files, found);
    }
    return files;
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    const char *out = arguments->out, *path = arguments->catalog;
    if (out && !path) path = format(arena, "%s/" CATALOG_FILE, out);
    Toolchain toolchain;
    Catalog catalog;
    Report report;
    if (!catalog_read(arena, path, &catalog, error) ||
        !toolchain_find(arena, &arguments->settings, &toolchain, error))
        return STATUS_TROUBLE;
    Request request = {&catalog, out ? format(arena, "%s/include", out) : NULL,
                       .probe_files = probe_files(arena, arguments, &catalog, path)};
    if (!verify(arena, &toolchain, &request, &report, error)) return STATUS_TROUBLE;
    report_warn_of_unchecked(arena, &report);
    progress_note("verified with the toolkit in %s.", toolchain.toolkit.root);
    progress_clear();
    if (arguments->json) {
        json_t *json = report_to_json(&report, &toolchain);
        print_json(json);
        json_decref(json);
    } else {
        print_report(arena, &report, &toolchain);
    }
    return report.counts[VERDICT_FAILED] ? STATUS_DIFFERENT : STATUS_OK;
}

const Command command_verify = {
    .name = "verify",
    .operands = "",
    .summary = "Check that each wrapper compiles to the same code as nvcc's builtin.",
    .details =
        "It compares the instruction, the source of every operand and the machine code. It exits 1 for any\n"
        "disagreement, unless the builtin's sibling overloads and clang show that nvcc is at fault.\n"
        "It checks the wrappers that ship with texprobe; with --out, the catalog and headers in DIR.\n"
        "A wrapper of your own probe is run beside its source, alone and in loops and conditions.\n"
        "\n"
        "Examples:\n"
        "  texprobe verify\n"
        "  texprobe verify --out generated --cuda-path /usr/local/cuda-12.9 --arch sm_75\n",
    .options = OPTION_OUT | OPTION_CATALOG | OPTION_PROBE | OPTION_JSON | OPTIONS_TOOLCHAIN,
    .run = run,
};
