#include "cli/command.h"

#include "cli/answer.h"
#include "jobs/inspect/file.h"
#include "jobs/inspect/input.h"
#include "jobs/lookup/lookup.h"
#include "util/progress.h"

#include <stdint.h>

static bool show_name(Arena *arena, const Arguments *arguments, Error *error) {
    /* A call that was typed without quotes arrives in pieces. */
    const char *text = join(arena, arguments->operands, " ");
    Answer answer;
    if (inspect_name(arena, arguments->catalog, &arguments->settings, text, &answer, error) != LOOKUP_FOUND)
        return false;
    progress_clear();
    if (arguments->json)
        print_new_json(answer_to_json(&answer));
    else
        print_answer(arena, &answer);
    return true;
}

static bool show_file(Arena *arena, const Arguments *arguments, Error *error) {
    Strings operands = arguments->operands;
    if (operands.count > 1)
        return fail(error,
                    "inspect reads one file, and did not expect \"%s\". Flags for clang go after \"--\".",
                    operands.items[1]);
    FileRequest request = {operands.items[0], arguments->level, arguments->clang_flags, arguments->settings};
    FileReport report;
    if (!inspect_file(arena, &request, &report, error)) return false;
    progress_clear();
    if (arguments->json)
        print_new_json(file_report_to_json(&report));
    else
        print_file_report(arena, &report);
    print_warnings(arena, report.warnings);
    return true;
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    bool is_file = names_a_file(arguments->operands.items[0]);
    return (is_file ? show_file : show_name)(arena, arguments, error) ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_inspect = {
    .name = "inspect",
    .operands = "CALL | FILE.cu | FILE.ll | FILE.bc [-- CLANG-FLAGS]",
    .summary = "Show what a texture call, or each function of a file, lowers to.",
    .details =
        "For a call, a tp_ name, a PTX opcode or an nvvm intrinsic: the inline asm, what each operand\n"
        "means, and the intrinsic with its LLVM declaration. This needs neither clang nor a toolkit.\n"
        "For a file: the nvvm intrinsics, inline asm and calls of each kernel and device function, and a\n"
        "warning for each fetch that does not survive into the PTX. A .cu file is optimised at -O2.\n"
        "\n"
        "Examples:\n"
        "  texprobe inspect 'tex2DLayered<float4>'\n"
        "  texprobe inspect tex2Dgather\n"
        "  texprobe inspect 'surf2Dread<int2>(surface, x, y, cudaBoundaryModeClamp)' --json\n"
        "  texprobe inspect tex.a2d.v4.f32.f32\n"
        "  texprobe inspect llvm.nvvm.tex.unified.3d.v4f32.f32\n"
        "  texprobe inspect kernels.cu -O0 -- -I include -DRADIUS=2\n",
    .options = OPTION_CATALOG | OPTION_JSON | OPTION_LEVEL | OPTIONS_TOOLCHAIN,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
