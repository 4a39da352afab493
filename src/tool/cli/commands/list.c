#include "cli/command.h"

#include "catalog/json.h"
#include "cli/answer.h"
#include "jobs/lookup/lookup.h"
#include "util/progress.h"

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    Catalog catalog;
    if (!catalog_read(arena, arguments->catalog, &catalog, error)) return STATUS_TROUBLE;
    const char *pattern = arguments->operands.count ? arguments->operands.items[0] : NULL;
    WrapperSummaries wrappers = list_wrappers(arena, &catalog, pattern);
    if (arguments->json)
        print_new_json(json_pack("{so}", "wrappers", summaries_to_json(wrappers)));
    else if (wrappers.count)
        print_wrapper_list(arena, wrappers);
    if (pattern && !wrappers.count)
        progress_note("no wrapper matches \"%s\". Try a part of a name, such as Layered.", pattern);
    return STATUS_OK;
}

const Command command_list = {
    .name = "list",
    .operands = "[PATTERN]",
    .summary = "List the wrappers, with their calls, opcodes and intrinsics.",
    .details = "PATTERN is a part of a wrapper's name, call, family, opcode or intrinsic, in either case. "
               "With *, ?\n"
               "or [...] it must match the whole of one. This needs neither clang nor a toolkit.\n"
               "\n"
               "Examples:\n"
               "  texprobe list\n"
               "  texprobe list layered\n"
               "  texprobe list 'tex3D*<float4>' --json\n",
    .options = OPTION_CATALOG | OPTION_JSON,
    .most_operands = 1,
    .run = run,
};
