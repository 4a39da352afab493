#include "cli/command.h"

#include "cli/answer.h"
#include "jobs/diff/toolkits.h"
#include "survey/survey.h"
#include "util/progress.h"

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    Catalog old, new;
    if (arguments->all && !check_toolkits(arena, arguments->operands, error)) return STATUS_TROUBLE;
    if (!survey_or_read(arena, arguments->operands.items[0], arguments->settings, arguments->probes, &old,
                        error) ||
        !survey_or_read(arena, arguments->operands.items[1], arguments->settings, arguments->probes, &new,
                        error))
        return STATUS_TROUBLE;
    Changes changes = catalog_compare(arena, &old, &new);
    if (!compare_toolkits(arena, arguments->operands.items[0], arguments->operands.items[1],
                          arguments->settings, arguments->all, &changes, error))
        return STATUS_TROUBLE;
    progress_clear();
    if (arguments->json) {
        json_t *json = changes_to_json(changes, &old, &new);
        print_json(json);
        json_decref(json);
    } else {
        FOR_EACH(change, changes) puts(printable(arena, change_text(arena, change)));
    }
    if (!changes.count)
        progress_note("no difference in %zu wrappers%s.", new.wrappers.count,
                      arguments->all ? ", the other device functions or the headers" : "");
    return changes.count ? STATUS_DIFFERENT : STATUS_OK;
}

const Command command_diff = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Name the calls that were added, removed or changed between two toolkits or catalogs.",
    .details = "Each of OLD and NEW is a catalog.json, a directory that holds one, or a CUDA toolkit.\n"
               "It prints a line for each function that differs, and exits 1 if there is one.\n"
               "A version number alone is no difference. Between two toolkits it also names the texture "
               "headers that\n"
               "came or went, and with --all every device function and header.\n"
               "\n"
               "Examples:\n"
               "  texprobe diff generated /usr/local/cuda-13.2\n"
               "  texprobe diff /usr/local/cuda-12.9 /usr/local/cuda-13.2 --all --json\n",
    .options =
        OPTION_JSON | OPTION_ALL | OPTION_PROBE | OPTION_CLANG | OPTION_ARCH | OPTION_JOBS | OPTION_NO_CACHE,
    .fewest_operands = 2,
    .most_operands = 2,
    .run = run,
};
