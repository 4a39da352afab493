/* A binary is read in two passes. The first is quick, and gives all its PTX and the names of the functions
 * that have machine code. The second disassembles, which takes minutes for a large library, so it is run only
 * if that code is wanted, and only for the GPU and the functions that are. */
#include "jobs/inspect/binary.h"

#include "jobs/inspect/container.h"
#include "jobs/inspect/filter.h"
#include "jobs/inspect/listing.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/name_set.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Toolkit *toolkit; /* or NULL */
    const char *path;
    Text contents; /* needed only if the path cannot be read again */
} Binary;

/* cuobjdump looks for nvdisasm by itself, and is told where. `flags` are separated by spaces. */
static bool dump(const Binary *binary, const char *flags, BinaryListing *listing, Error *error) {
    Arena *arena = binary->arena;
    const char *program, *disassembler;
    Strings words = split(arena, flags, " ");
    bool wants_sass = strings_contain(words, "-sass");
    if (!find_binary_tool(arena, binary->toolkit, "cuobjdump", &program, error) ||
        (wants_sass && !find_binary_tool(arena, binary->toolkit, "nvdisasm", &disassembler, error)))
        return false;
    if (wants_sass) setenv("NVDISASM_PATH", path_parent(arena, disassembler), 1);
    Job job = {.input = is_rereadable(binary->path) ? (Text){0} : binary->contents};
    strings_add(arena, &job.argv, program, "-all", "-symbols", NULL);
    FOR_EACH(word, words) list_add(arena, &job.argv, *word);
    list_add(arena, &job.argv, input_argument(arena, binary->path));
    Scratch scratch;
    if (!scratch_open(arena, &scratch, error)) return false;
    bool ran = run_jobs(arena, &job, 1, 1, "reading the device code", error);
    scratch_close(&scratch);
    if (!ran)
        return wants_sass &&
               fail(error, "%s\n--arch and --kernel leave less to disassemble.", error->message);
    if (job.status && strstr(text_string(&job.errors), "does not contain device code"))
        return refuse_host_only(binary->path, error);
    if (job.status)
        return fail(error,
                    "%s cannot read %s. It may be truncated or damaged, or from a newer CUDA than that "
                    "cuobjdump.\n%.1000s",
                    program, binary->path, text_string(&job.errors));
    *listing = listing_read(arena, text_string(&job.output));
    return true;
}

static Strings architectures_of(Arena *arena, FunctionReports functions) {
    Strings found = {0};
    FOR_EACH(function, functions) {
        if (function->arch && !strings_contain(found, function->arch))
            list_add(arena, &found, function->arch);
    }
    return found;
}

/* Either may be NULL. The symbols of a lone cubin do not say which GPU they are for, and so fit any. */
static FunctionReports chosen(Arena *arena, FunctionReports functions, const char *arch,
                              const char *pattern) {
    FileReport kept = {0};
    FOR_EACH(function, functions) {
        if (!arch || !function->arch || equal(function->arch, arch))
            list_add(arena, &kept.functions, *function);
    }
    if (pattern) report_keep_functions(arena, &kept, pattern);
    return kept.functions;
}

/* " -fun a,b", or nothing if that would not pay: cuobjdump takes ten times as long over a function that is
 * named as over one of a whole module, and an argument's length has a limit. */
static const char *function_flag(Arena *arena, FunctionReports functions, size_t total) {
    enum { MOST_BYTES = 100000, COST_OF_NAMING = 10 };
    if (functions.count * COST_OF_NAMING > total) return "";
    NameSet seen = {0};
    Strings symbols = {0};
    FOR_EACH(function, functions) {
        if (name_set_add(arena, &seen, function->symbol)) list_add(arena, &symbols, function->symbol);
    }
    const char *flag = format(arena, " -fun %s", join(arena, symbols, ","));
    return strlen(flag) < MOST_BYTES ? flag : "";
}

/* If --kernel matches nothing, the report gets the bare names, from which the caller says what there is. */
static bool disassemble(const Binary *binary, const FileRequest *request, BinaryListing *listing,
                        FileReport *report, Error *error) {
    Arena *arena = binary->arena;
    const char *arch = request->settings.arch;
    FunctionReports wanted = chosen(arena, listing->symbols, arch, request->kernel);
    report->code = CODE_SASS;
    report->functions = chosen(arena, listing->symbols, arch, NULL);
    if (!wanted.count) return true;
    const char *named_arch = arch ? wanted.items[0].arch : NULL;
    const char *flags = format(arena, "-sass%s%s", named_arch ? format(arena, " -arch %s", named_arch) : "",
                               function_flag(arena, wanted, report->functions.count));
    BinaryListing code;
    if (!dump(binary, flags, &code, error)) return false;
    report->functions = chosen(arena, code.sass, arch, NULL);
    if (!wanted.items[0].arch) listing->symbols = code.sass;
    return true;
}

/* A library often has PTX for only some of its kernels, and machine code for only some. */
static void warn_of_others(Arena *arena, FunctionReports others, FileReport *report) {
    NameSet seen = {0};
    Strings names = {0};
    FOR_EACH(function, report->functions) name_set_add(arena, &seen, function->symbol);
    FOR_EACH(function, others) {
        if (function->is_kernel && name_set_add(arena, &seen, function->symbol))
            list_add(arena, &names, function->name);
    }
    if (!names.count) return;
    const char *message = format(arena, "%s has only %s for %s. %s to see that.", report->path,
                                 report->code == CODE_PTX ? "machine code" : "PTX", join_few(arena, names, 1),
                                 report->code == CODE_PTX ? "Pass --sass" : "Leave out --sass");
    list_add(arena, &report->warnings, (Warning){WARNING_NOT_SHOWN, .message = message});
}

static bool refuse_empty(Arena *arena, const FileRequest *request, const BinaryListing *listing,
                         Error *error) {
    Strings ptx = architectures_of(arena, listing->ptx), machine = architectures_of(arena, listing->symbols),
            all = {0};
    FOR_EACH(arch, ptx) list_add(arena, &all, format(arena, "%s (PTX)", *arch));
    FOR_EACH(arch, machine) list_add(arena, &all, format(arena, "%s (machine code)", *arch));
    if (!all.count && listing->has_link_time_ir)
        return fail(error,
                    "%s has only IR for link-time optimisation, which is NVIDIA's own. Inspect the linked "
                    "program, or the source.",
                    request->path);
    if (!all.count) return refuse_host_only(request->path, error);
    if (!machine.count && request->wants_sass)
        return fail(error, "%s has no machine code. Leave out --sass to see its PTX.", request->path);
    return fail(error, "%s has no %scode for %s. It has %s.", request->path,
                request->wants_sass ? "machine " : "",
                request->settings.arch ? request->settings.arch : "any GPU", join(arena, all, ", "));
}

bool inspect_binary(Arena *arena, const FileRequest *request, const Input *input, FileReport *report,
                    Error *error) {
    if (!check_binary(request->path, input->contents, error)) return false;
    /* The two programs may be on PATH with no toolkit around them. */
    Toolkit found;
    const Toolkit *toolkit = toolkit_find(arena, request->settings.cuda_path, &found, error) ? &found : NULL;
    if (!toolkit && request->settings.cuda_path) return false;

    Binary binary = {arena, toolkit, request->path, input->contents};
    BinaryListing listing;
    if (!dump(&binary, "-ptx", &listing, error)) return false;
    const char *arch = request->settings.arch;
    FunctionReports ptx = chosen(arena, listing.ptx, arch, request->kernel),
                    machine = chosen(arena, listing.symbols, arch, request->kernel);
    report->functions = chosen(arena, listing.ptx, arch, NULL);
    bool shows_sass = request->wants_sass || !report->functions.count || (!ptx.count && machine.count);
    if (shows_sass && !disassemble(&binary, request, &listing, report, error)) return false;
    if (!report->functions.count) return refuse_empty(arena, request, &listing, error);
    warn_of_others(arena, shows_sass ? ptx : machine, report);
    report->arch = join(arena, architectures_of(arena, report->functions), ", ");
    return true;
}

bool report_cubin(Arena *arena, const Toolkit *toolkit, Text cubin, FileReport *report, Error *error) {
    BinaryListing listing;
    if (!dump(&(Binary){arena, toolkit, "-", cubin}, "-sass", &listing, error))
        return fail(error, "the machine code of %s cannot be shown: %s", report->path, error->message);
    report->functions = listing.sass;
    report->code = CODE_SASS;
    return true;
}

static bool assemble(Arena *arena, const Toolkit *toolkit, const char *ptx, const char *arch, Strings flags,
                     const char *cubin, Job *job, Error *error) {
    *job = (Job){.input = {.arena = arena}};
    text_add(&job->input, "%s", ptx);
    strings_add(arena, &job->argv, toolkit->ptxas, "-arch", arch, "-o", cubin, JOB_INPUT_PATH, NULL);
    FOR_EACH(flag, flags) list_add(arena, &job->argv, *flag);
    if (!run_jobs(arena, job, 1, 1, "assembling", error)) return false;
    /* Only relocatable code may call what is defined elsewhere, or keep a function that no kernel calls. */
    bool needs_linking =
        job->status ? strstr(text_string(&job->errors), "Unresolved extern") != NULL : !strstr(ptx, ".entry");
    if (needs_linking) list_add(arena, &job->argv, "--compile-only");
    return !needs_linking || run_jobs(arena, job, 1, 1, "assembling", error);
}

bool report_machine_code(Arena *arena, const Toolkit *toolkit, const char *ptx, const char *arch,
                         Strings ptxas_flags, FileReport *report, Error *error) {
    Scratch scratch;
    if (!nvcc_check(arena, toolkit, error) || !scratch_open(arena, &scratch, error)) return false;
    const char *path = format(arena, "%s/code.cubin", scratch.path);
    Job job;
    Text cubin;
    bool ok = assemble(arena, toolkit, ptx, arch, ptxas_flags, path, &job, error) &&
              (job.status || file_read(arena, path, LIMIT_IR_BYTES, &cubin, error));
    scratch_close(&scratch);
    if (!ok) return false;
    if (job.status)
        return fail(error, "ptxas cannot make machine code of %s for %s:\n%.3000s", report->path, arch,
                    text_string(&job.errors));
    report->arch = arch;
    return report_cubin(arena, toolkit, cubin, report, error);
}
