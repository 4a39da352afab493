#include "cli/command.h"

#include "cli/obstacles.h"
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

static Status check_toolchain(Arena *arena, const Arguments *arguments, Error *error) {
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

static Status check_tree(Arena *arena, const Arguments *arguments, Error *error) {
    Toolkit toolkit;
    TreeReport report;
    if (!toolkit_find(arena, arguments->settings.cuda_path, &toolkit, error) ||
        !examine_tree(arena, arguments->operands.items[0], &toolkit, &report, error))
        return STATUS_TROUBLE;
    (arguments->json ? print_obstacles_as_json : print_obstacles)(arena, &report, toolkit.version);
    return count_places(&report, REMEDY_EDIT) || count_places(&report, REMEDY_LAUNCHER) ? STATUS_DIFFERENT
                                                                                        : STATUS_OK;
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    if (arguments->operands.count) return check_tree(arena, arguments, error);
    if (!arguments->json) return check_toolchain(arena, arguments, error);
    error_set(error, "--json is for a source tree. Name one, as in `texprobe doctor . --json`.");
    return STATUS_TROUBLE;
}

const Command command_doctor = {
    .name = "doctor",
    .operands = "[DIR]",
    .summary = "Check the toolchain, or what stops an old source tree on it.",
    .details = "Alone, it checks that clang, the toolkit, nvcc and the GPU work together, and gives the "
               "command that\n"
               "fixes each problem. It exits 2 if there is one. Having no GPU is not one.\n"
               "\n"
               "With DIR, it lists what that source tree uses and the toolkit has removed: the file and "
               "line, whether\n"
               "texprobe-legacy handles it, and otherwise the edit. It exits 1 if there is any. Neither "
               "changes a file.\n"
               "\n"
               "Examples:\n"
               "  texprobe doctor\n"
               "  texprobe doctor --cuda-path /usr/local/cuda-12.9 --arch sm_70\n"
               "  texprobe doctor ~/old-project\n",
    .options = OPTIONS_TOOLCHAIN | OPTION_JSON,
    .most_operands = 1,
    .run = run,
};
