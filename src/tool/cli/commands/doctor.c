#include "cli/command.h"

#include "cli/table.h"
#include "jobs/doctor/doctor.h"
#include "util/progress.h"

#include <stdio.h>

static void add_finding(Table *table, const Finding *finding) {
    static const struct {
        const char *word;
        Style style;
    } marks[] = {[HEALTH_OK] = {"ok", STYLE_GOOD},
                 [HEALTH_NOTE] = {"note", STYLE_FAINT},
                 [HEALTH_PROBLEM] = {"PROBLEM", STYLE_BAD}};
    Strings lines = split(table->arena, finding->text, "\n");
    if (finding->fix) list_add(table->arena, &lines, format(table->arena, "fix: %s", finding->fix));
    FOR_EACH(line, lines) {
        bool is_first = line == lines.items;
        table_row(table, is_first ? finding->subject : "", NULL);
        table_cell(table, marks[finding->health].style, is_first ? marks[finding->health].word : "");
        table_cell(table, STYLE_PLAIN, *line);
    }
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    Findings findings = doctor_examine(arena, &arguments->settings);
    Table table = {.arena = arena};
    size_t problems = 0;
    FOR_EACH(finding, findings) {
        add_finding(&table, finding);
        problems += finding->health == HEALTH_PROBLEM;
    }
    progress_clear();
    table_print(&table);
    if (!problems) return STATUS_OK;
    (void)fflush(stdout);
    error_set(error, "found %zu problem%s. Each has a line with its fix.", problems,
              problems == 1 ? "" : "s");
    return STATUS_TROUBLE;
}

const Command command_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "Check that clang, the toolkit, nvcc and the GPU work together.",
    .details =
        "Lists what it finds, compiles a probe with clang and with nvcc, and gives the command that fixes\n"
        "each problem. It changes nothing, and exits 2 if there is a problem. Having no GPU is not one.\n"
        "\n"
        "Examples:\n"
        "  texprobe doctor\n"
        "  texprobe doctor --cuda-path /usr/local/cuda-12.9 --arch sm_70\n",
    .options = OPTIONS_TOOLCHAIN,
    .run = run,
};
