#include "cli/command.h"

#include "emit/publish.h"
#include "jobs/verify/review.h"
#include "survey/survey.h"
#include "util/file.h"
#include "util/progress.h"

#include <stdio.h>

static void print_paths(Arena *arena, const char *state, const char *directory, Strings paths) {
    FOR_EACH(path, paths)
    printf("%-9s%s\n", state, printable(arena, format(arena, "%s/%s", directory, *path)));
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    const char *out = arguments->out ? arguments->out : "generated";
    Toolchain toolchain;
    Catalog catalog;
    OutputList chosen;
    Outputs outputs;
    Staleness stale;
    ProbeFiles probes = {arguments->probes, review_with_nvcc, arguments->keep_going};
    if (!outputs_choose(arena, arguments->only, &chosen, error) ||
        !toolchain_find(arena, &arguments->settings, &toolchain, error) ||
        !survey(arena, &toolchain, &catalog, error) ||
        !probe_files_add(arena, &toolchain, probes, &catalog, error))
        return STATUS_TROUBLE;
    FOR_EACH(path, arguments->probes)
    list_add(arena, &catalog.provenance.probe_files, path_relative(arena, out, *path));
    progress_show("writing");
    if (!emit_outputs(arena, &catalog, chosen, &outputs, error) ||
        !(arguments->check ? publish_check : publish)(&outputs, out, &stale, error))
        return STATUS_TROUBLE;

    FOR_EACH(at, catalog.unlowered) complain("warning: no wrapper for %s: %s.", at->call, at->reason);
    const char *source = format(arena, "%zu wrappers from CUDA %s in %s", catalog.wrappers.count,
                                toolchain.toolkit.version, toolchain.toolkit.root);
    size_t written = stale.changed.count + stale.missing.count;
    if (!written && !stale.obsolete.count) {
        progress_note("%s is up to date: %s.", out, source);
    } else if (!arguments->check) {
        progress_note("wrote %zu and deleted %zu of the files in %s: %s.", written, stale.obsolete.count, out,
                      source);
    } else {
        progress_note("%s is out of date, against %s. Run it without --check.", out, source);
        print_paths(arena, "stale", out, stale.changed);
        print_paths(arena, "missing", out, stale.missing);
        print_paths(arena, "obsolete", out, stale.obsolete);
        return STATUS_DIFFERENT;
    }
    return STATUS_OK;
}

const Command command_generate = {
    .name = "generate",
    .operands = "",
    .summary = "Write the catalog, the wrapper headers and the bindings from a CUDA toolkit.",
    .details =
        "The files go to --out, or else to ./generated. Only those that differ are replaced, and only\n"
        "those that texprobe wrote. The wrappers of a --probe file are first checked against it with nvcc.\n"
        "\n"
        "Examples:\n"
        "  texprobe generate\n"
        "  texprobe generate --out wrappers --only c,cpp\n"
        "  texprobe generate --check --cuda-path /usr/local/cuda-12.9\n"
        "  texprobe generate --out wrappers --probe my_instructions.cu\n",
    .options = OPTION_OUT | OPTION_ONLY | OPTION_CHECK | OPTION_PROBE | OPTION_KEEP_GOING | OPTIONS_TOOLCHAIN,
    .run = run,
};
