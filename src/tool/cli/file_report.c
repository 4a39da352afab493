/* What `inspect` finds in a file, for people. */
#include "cli/answer.h"

#include "cli/table.h"
#include "util/json.h"
#include "util/progress.h"

#include <stdio.h>
#include <string.h>

static const char *place_text(Arena *arena, Place place) {
    return place.line ? format(arena, "%s:%u", place.file ? place.file : "", place.line) : "";
}

static const char *lines_text(Arena *arena, const Tally *tally) {
    enum { MOST_CHARACTERS = 24 }; /* --json has them all */
    Strings numbers = {0};
    FOR_EACH(line, tally->lines) list_add(arena, &numbers, format(arena, "%u", *line));
    const char *lines = join(arena, numbers, ", ");
    const char *cut = strlen(lines) > MOST_CHARACTERS ? memrchr(lines, ',', MOST_CHARACTERS) : NULL;
    return cut ? format(arena, "%.*s, ...", (int)(cut - lines), lines) : lines;
}

static void add_tally(Table *table, const Tally *tally) {
    Arena *arena = table->arena;
    table_row(table, format(arena, "%zu", tally->count), lines_text(arena, tally),
              use_kind_names[tally->kind], NULL);
    if (tally->kind == USE_ASM)
        table_cell(table, STYLE_ACCENT, join(arena, split(arena, tally->template, " \t\r\n"), " "));
    else
        table_cell(table, tally->kind == USE_INTRINSIC ? STYLE_ACCENT : STYLE_PLAIN, tally->name);
}

/* On as few lines as will do, since it follows a table that tells most of it. */
static void print_ptx(Arena *arena, Tallies ptx) {
    Strings items = {0};
    FOR_EACH(tally, ptx)
    list_add(arena, &items,
             tally->count > 1 ? format(arena, "%s x%zu", tally->name, tally->count) : tally->name);
    Table table = {.arena = arena, .indent = INDENT};
    table_wrapped_field(&table, "PTX", items, ",");
    table_print(&table);
}

static void print_function(Arena *arena, const FunctionReport *function, bool names_arch) {
    const char *place = place_text(arena, function->place);
    printf("%s %s%s%s%s%s\n", function->is_kernel ? "kernel" : "function",
           styled(arena, STYLE_HEADING, function->name), *place ? "  " : "",
           styled(arena, STYLE_FAINT, place), function->is_inlined ? "  (inlined into its callers)" : "",
           names_arch && function->arch ? styled(arena, STYLE_PLAIN, format(arena, "  (%s)", function->arch))
                                        : "");
    Table table = {.arena = arena, .indent = INDENT};
    if (function->uses.count || function->other_uses.count)
        table_heading(&table, "COUNT", *place ? "LINES" : "", "KIND", "WHAT", NULL);
    else if (!function->ptx.count)
        table_row(&table, "no nvvm intrinsic, inline asm or call", NULL);
    FOR_EACH(tally, function->uses) add_tally(&table, tally);
    FOR_EACH(tally, function->other_uses) add_tally(&table, tally);
    table_print(&table);
    print_ptx(arena, function->ptx);
}

void print_file_report(Arena *arena, const FileReport *report, bool is_filtered) {
    if (!report->functions.count)
        printf(is_filtered ? "%s has nothing that was asked for.\n"
                           : "%s has no kernel or device function. A template or an inline function counts "
                             "once it is used.\n",
               styled(arena, STYLE_PLAIN, report->path));
    FOR_EACH(function, report->functions) {
        if (function != report->functions.items) putchar('\n');
        print_function(arena, function, !report->compiler);
    }
}

void print_warnings(Arena *arena, Warnings warnings) {
    (void)fflush(stdout); /* so that they come last where both streams go to one place */
    FOR_EACH(warning, warnings) {
        const char *place = place_text(arena, warning->place);
        const char *line = format(arena, "%s%swarning: %s", place, *place ? ": " : "", warning->message);
        complain("%s", join(arena, split(arena, as_utf8(arena, line), " \t\n"), " "));
    }
}
