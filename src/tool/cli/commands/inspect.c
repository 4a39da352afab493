#include "cli/command.h"

#include "cli/answer.h"
#include "jobs/inspect/file.h"
#include "jobs/inspect/input.h"
#include "jobs/lookup/lookup.h"
#include "util/progress.h"

#include <stdint.h>

static bool find_answer(Arena *arena, const Arguments *arguments, json_t **answer, Error *error) {
    Strings operands = arguments->operands;
    /* A call that was typed without quotes arrives in pieces. */
    if (!names_a_file(operands.items[0]))
        return inspect_name(arena, arguments->catalog, &arguments->settings, join(arena, operands, " "),
                            answer, error);
    if (operands.count > 1)
        return fail(error,
                    "inspect reads one file, and did not expect \"%s\". Flags for clang go after \"--\".",
                    operands.items[1]);
    FileRequest request = {operands.items[0], arguments->level, arguments->clang_flags, arguments->settings};
    return inspect_file(arena, &request, answer, error);
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    json_t *answer;
    if (!find_answer(arena, arguments, &answer, error)) return STATUS_TROUBLE;
    progress_clear();
    if (arguments->json)
        print_json(answer);
    else
        print_answer(arena, answer);
    print_warnings(arena, answer);
    json_decref(answer);
    return STATUS_OK;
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
