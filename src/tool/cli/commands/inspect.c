#include "cli/command.h"

#include "cli/answer.h"
#include "cli/table.h"
#include "jobs/inspect/file.h"
#include "jobs/inspect/filter.h"
#include "jobs/inspect/input.h"
#include "jobs/lookup/name.h"
#include "util/progress.h"

#include <stdint.h>
#include <stdio.h>

static bool show_name(Arena *arena, const Arguments *arguments, Error *error) {
    /* A call that was typed without quotes arrives in pieces. */
    const char *text = join(arena, arguments->operands, " ");
    if (arguments->sass || arguments->kernel || arguments->textures || arguments->build ||
        arguments->compiler)
        return fail(error,
                    "there is no file %.200s, and --compiler, --sass, --kernel, --textures and -p are only "
                    "for files.",
                    text);
    Answer answer;
    if (!inspect_name(arena, arguments->catalog, &arguments->settings, text, &answer, error)) return false;
    progress_clear();
    if (arguments->json)
        print_new_json(answer_to_json(arena, &answer));
    else
        print_answer(arena, &answer);
    return true;
}

typedef struct {
    LIST(FileReport) reports;
    Strings names;   /* of their functions, before --kernel */
    size_t matching; /* after it */
} Findings;

static bool add_file(Arena *arena, const Arguments *arguments, const char *path, Findings *findings,
                     Error *error) {
    FileRequest request = {path,
                           arguments->level,
                           arguments->compiler,
                           arguments->build,
                           arguments->kernel,
                           arguments->flags,
                           arguments->sass,
                           arguments->settings};
    FileReport report;
    if (!inspect_file(arena, &request, &report, error)) return false;
    FOR_EACH(function, report.functions) list_add(arena, &findings->names, function->name);
    if (arguments->kernel) report_keep_functions(arena, &report, arguments->kernel);
    findings->matching += report.functions.count;
    if (arguments->textures) report_keep_textures(&report);
    list_add(arena, &findings->reports, report);
    return true;
}

static bool refuse_pattern(Arena *arena, const char *pattern, Strings names, Error *error) {
    enum { MOST_NAMES = 12 };
    bool has_more = names.count > MOST_NAMES;
    if (has_more) names.count = MOST_NAMES;
    return fail(error, "no kernel or function matches \"%.200s\". There are:\n  %s%s", pattern,
                join(arena, names, "\n  "), has_more ? "\n  ..." : "");
}

static void print_findings(Arena *arena, const Arguments *arguments, const Findings *findings) {
    bool are_several = arguments->operands.count > 1;
    json_t *files = json_array();
    FOR_EACH(report, findings->reports) {
        if (arguments->json) {
            json_array_append_new(files, file_report_to_json(report));
        } else {
            if (are_several)
                printf("%s== %s\n", report == findings->reports.items ? "" : "\n",
                       styled(arena, STYLE_HEADING, report->path));
            print_file_report(arena, report, arguments->kernel || arguments->textures);
        }
    }
    if (arguments->json)
        print_new_json(are_several ? json_pack("{ss sO}", "kind", "files", "files", files)
                                   : json_incref(json_array_get(files, 0)));
    json_decref(files);
    FOR_EACH(report, findings->reports) print_warnings(arena, report->warnings);
}

/* One file that cannot be read does not cost the answers for the others. */
static bool show_files(Arena *arena, const Arguments *arguments, Error *error) {
    Findings findings = {0};
    FOR_EACH(path, arguments->operands) {
        if (add_file(arena, arguments, *path, &findings, error)) continue;
        if (arguments->operands.count == 1) return false;
        complain("%s", error->message);
    }
    if (findings.names.count && !findings.matching)
        return refuse_pattern(arena, arguments->kernel, findings.names, error);
    progress_clear();
    print_findings(arena, arguments, &findings);
    size_t failed = arguments->operands.count - findings.reports.count;
    return !failed ||
           fail(error, "%zu of the %zu files have no answer. Flags for the compiler go after \"--\".", failed,
                arguments->operands.count);
}

static Status run(Arena *arena, const Arguments *arguments, Error *error) {
    bool is_file = names_a_file(arguments->operands.items[0]);
    return (is_file ? show_files : show_name)(arena, arguments, error) ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_inspect = {
    .name = "inspect",
    .operands = "CALL | FILE... [-- COMPILER-FLAGS]",
    .summary = "Show what a CUDA call, or each function of a file, lowers to.",
    .details =
        "For any device function of the toolkit, a tp_ name, a PTX opcode or an intrinsic: the intrinsic, "
        "asm\n"
        "or libdevice function, LLVM IR to paste, and the PTX. Texture calls need neither clang nor a "
        "toolkit.\n"
        "For source, LLVM IR, PTX, a cubin, an object, a library or a program: what each kernel and device\n"
        "function uses. Source goes through clang at -O2, or through nvcc where clang would not do. The "
        "flags\n"
        "after \"--\" may be nvcc's or clang's.\n"
        "\n"
        "Examples:\n"
        "  texprobe inspect 'tex2DLayered<float4>'\n"
        "  texprobe inspect __shfl_down_sync\n"
        "  texprobe inspect 'atomicAdd(float *, float)'\n"
        "  texprobe inspect 'surf2Dread<int2>(surface, x, y, cudaBoundaryModeClamp)' --json\n"
        "  texprobe inspect tex.a2d.v4.f32.f32\n"
        "  texprobe inspect llvm.nvvm.tex.unified.3d.v4f32.f32\n"
        "  texprobe inspect kernels.cu -O0 -- -I include -DRADIUS=2\n"
        "  texprobe inspect kernels.cu --compiler nvcc --kernel show --textures -- --use_fast_math\n",
    .options = OPTION_CATALOG | OPTION_JSON | OPTION_LEVEL | OPTION_COMPILER | OPTION_SASS | OPTION_KERNEL |
               OPTION_TEXTURES | OPTION_BUILD | OPTIONS_TOOLCHAIN,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
