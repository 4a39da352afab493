#include "cli/command.h"

#include "cli/answer.h"
#include "cli/table.h"
#include "jobs/audit/audit.h"
#include "util/progress.h"

#include <stdio.h>

static const char *const headings[HARM_NONE] = {
    "Other values",    "Other effects on memory or on other threads",
    "Other precision", "Missing in clang",
    "Only slower",     "Not compared"};

/* "atomicMin_block, atomicMax_block and 2 more (16 overloads)" */
static const char *family_text(Arena *arena, DeviceFunctions functions) {
    enum { MOST_NAMES = 4 };
    Strings names = {0};
    FOR_EACH(function, functions) {
        if (!strings_contain(names, (*function)->name)) list_add(arena, &names, (*function)->name);
    }
    return format(arena, "%s%s", join_few(arena, names, MOST_NAMES),
                  functions.count > 1 ? format(arena, " (%zu overloads)", functions.count) : "");
}

static void print_finding(Arena *arena, const Finding *finding) {
    printf("  %s: %s\n",
           styled(arena, finding->harm <= HARM_EFFECTS ? STYLE_BAD : STYLE_ACCENT,
                  family_text(arena, finding->functions)),
           styled(arena, STYLE_PLAIN, finding->cause ? finding->cause : "the results differ"));
    if (finding->example) printf("      %s\n", styled(arena, STYLE_PLAIN, finding->example));
    Strings lines = split(arena, finding->reproducer, "\n");
    FOR_EACH(line, lines) printf("      %s\n", styled(arena, STYLE_FAINT, *line));
}

static void print_audit(Arena *arena, const Audit *audit) {
    printf("CUDA %s against clang %s, for %s: %zu of %zu overloads have an answer, and %zu agree.\n",
           audit->toolkit, audit->clang, audit->arch, audit->answered, audit->declared, audit->agreeing);
    FOR_EACH(finding, audit->findings) {
        if (finding == audit->findings.items || finding->harm != finding[-1].harm)
            printf("\n%s\n", styled(arena, STYLE_HEADING, headings[finding->harm]));
        print_finding(arena, finding);
    }
    if (audit->omissions.count) printf("\n%s\n", styled(arena, STYLE_HEADING, "Left out"));
    Table table = {.arena = arena, .indent = INDENT};
    FOR_EACH(at, audit->omissions)
    table_row(&table, format(arena, "%zu", at->functions.count), at->reason, NULL);
    table_print(&table);
    if (audit->findings.count)
        printf("\nTo see a finding, save its code as r.cu and compare the PTX of these:\n"
               "  clang++ --cuda-device-only --cuda-gpu-arch=%s -O2 -S r.cu -o -\n"
               "  nvcc -arch=%s -rdc=true -ptx r.cu\n",
               audit->arch, audit->arch);
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    Audit audit;
    if (!audit_run(arena, &arguments->settings,
                   arguments->operands.count ? arguments->operands.items[0] : NULL, &audit, error))
        return STATUS_TROUBLE;
    progress_clear();
    if (arguments->json)
        print_new_json(audit_to_json(arena, &audit));
    else
        print_audit(arena, &audit);
    return audit_found_other_meaning(&audit) ? STATUS_DIFFERENT : STATUS_OK;
}

const Command command_audit = {
    .name = "audit",
    .operands = "[PATTERN]",
    .summary = "Report the device functions whose meaning differs between clang and nvcc.",
    .details =
        "It compiles every device function of the toolkit, or those whose name matches PATTERN, with both\n"
        "compilers, and runs the two PTX programs on the CPU with the same inputs. It needs no GPU.\n"
        "It exits 1 if values, effects or precision differ; what is only missing or slower leaves it 0.\n"
        "\n"
        "Examples:\n"
        "  texprobe audit\n"
        "  texprobe audit atomicMin\n"
        "  texprobe audit '__ld*' --json\n",
    .options = OPTION_JSON | OPTIONS_TOOLCHAIN,
    .most_operands = 1,
    .run = run,
};
