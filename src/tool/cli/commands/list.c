#include "cli/command.h"

#include "cli/answer.h"
#include "jobs/lookup/device_answer.h"
#include "jobs/lookup/name.h"
#include "util/progress.h"

#include <stdio.h>

static void print_listing(Arena *arena, const Listing *listing) {
    if (listing->wrappers.count) print_wrapper_list(arena, listing->wrappers);
    if (listing->wrappers.count && listing->functions.count) putchar('\n');
    if (listing->functions.count) print_device_table(arena, listing->functions, 0);
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    const char *pattern = arguments->operands.count ? arguments->operands.items[0] : NULL;
    Listing listing;
    if (!list_names(arena, arguments->catalog, &arguments->settings, pattern, arguments->all, &listing,
                    error))
        return STATUS_TROUBLE;
    progress_clear();
    if (arguments->json)
        print_new_json(json_pack("{so so}", "wrappers", summaries_to_json(listing.wrappers), "calls",
                                 device_summaries_to_json(arena, listing.functions)));
    else
        print_listing(arena, &listing);
    if (pattern && !listing.wrappers.count && !listing.functions.count)
        progress_note(
            "no wrapper matches \"%s\", and no device function. Try a part of a name, such as Layered.",
            pattern);
    return STATUS_OK;
}

const Command command_list = {
    .name = "list",
    .operands = "[PATTERN]",
    .summary = "List the wrappers and the device functions, with their opcodes and intrinsics.",
    .details = "PATTERN is a part of a name, call, family, opcode or intrinsic, in either case. With *, ? or "
               "[...] it\n"
               "must match the whole of one. The wrappers need neither clang nor a toolkit. The other device "
               "functions\n"
               "are compiled to be listed, so without a pattern they are left out unless you pass --all.\n"
               "\n"
               "Examples:\n"
               "  texprobe list\n"
               "  texprobe list layered\n"
               "  texprobe list ballot\n"
               "  texprobe list 'tex3D*<float4>' --json\n",
    .options = OPTION_CATALOG | OPTION_JSON | OPTION_ALL | OPTIONS_TOOLCHAIN,
    .most_operands = 1,
    .run = run,
};
