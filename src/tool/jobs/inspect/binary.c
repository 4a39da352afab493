#include "jobs/inspect/binary.h"

#include "jobs/inspect/assembly.h"
#include "toolchain/scratch.h"
#include "util/file.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* `toolkit` may be NULL. cuobjdump looks for nvdisasm by itself, and is told where. */
static bool dump(Arena *arena, const Toolkit *toolkit, const char *path, Text contents, bool wants_sass,
                 Job *job, Error *error) {
    const char *program, *disassembler;
    if (!find_binary_tool(arena, toolkit, "cuobjdump", &program, error) ||
        (wants_sass && !find_binary_tool(arena, toolkit, "nvdisasm", &disassembler, error)))
        return false;
    if (wants_sass) setenv("NVDISASM_PATH", path_parent(arena, disassembler), 1);
    *job = (Job){.input = is_rereadable(path) ? (Text){0} : contents};
    strings_add(arena, &job->argv, program, "-all", wants_sass ? "-sass" : "-ptx",
                wants_sass ? "-symbols" : NULL, NULL);
    list_add(arena, &job->argv, input_argument(arena, path));
    Scratch scratch;
    if (!scratch_open(arena, &scratch, error)) return false;
    bool ran = run_jobs(arena, job, 1, 1, "reading the device code", error);
    scratch_close(&scratch);
    return ran;
}

/* The sizes that an ELF file or a fatbin gives for itself; 0 for an archive. */
static size_t promised_size(Text contents) {
    struct {
        uint32_t magic;
        uint16_t version, header_size;
        uint64_t size;
    } fatbin;
    Elf64_Ehdr elf;
    if (starts_with(contents.bytes, "!<")) return 0;
    if (contents.size < sizeof elf) return sizeof elf;
    memcpy(&elf, contents.bytes, sizeof elf);
    memcpy(&fatbin, contents.bytes, sizeof fatbin);
    if (!starts_with(contents.bytes, ELFMAG)) return fatbin.header_size + fatbin.size;
    if (elf.e_ident[EI_CLASS] != ELFCLASS64) return 0;
    size_t sections = elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize,
           segments = elf.e_phoff + (size_t)elf.e_phnum * elf.e_phentsize;
    return sections > segments ? sections : segments;
}

static bool is_cubin(Text contents) {
    Elf64_Half machine;
    memcpy(&machine, contents.bytes + offsetof(Elf64_Ehdr, e_machine), sizeof machine);
    return starts_with(contents.bytes, ELFMAG) && machine == EM_CUDA;
}

static bool refuse_host_only(const char *path, Error *error) {
    return fail(error,
                "%s has no device code. If it loads its kernels from a library or a file, inspect that.",
                path);
}

/* Both faults can be told without cuobjdump, which says little about either. A host's file keeps its device
 * code in a section named .nv_fatbin or __nv_relfatbin. */
static bool check_binary(const char *path, Text contents, Error *error) {
    if (promised_size(contents) > contents.size)
        return fail(error, "%s is truncated: it has %zu of at least %zu bytes. Build or copy it again.", path,
                    contents.size, promised_size(contents));
    bool is_for_host = starts_with(contents.bytes, "!<arch>") ||
                       (starts_with(contents.bytes, ELFMAG) && !is_cubin(contents));
    return !is_for_host || memmem(contents.bytes, contents.size, ".nv_fatbin", strlen(".nv_fatbin")) ||
           memmem(contents.bytes, contents.size, "__nv_relfatbin", strlen("__nv_relfatbin")) ||
           refuse_host_only(path, error);
}

/* cuobjdump prints each module of PTX after a header of its own. */
static void add_ptx_modules(Arena *arena, char *listing, FileReport *report) {
    for (char *start = strstr(listing, "\n.version "), *end; start;
         start = end ? strstr(end + 1, "\n.version ") : NULL) {
        end = strstr(start, "\nFatbin ");
        char *member =
            strstr(copy_bytes(arena, start, end ? (size_t)(end - start) : strlen(start)), "\nmember ");
        size_t size = end ? (size_t)(end - start) : strlen(start);
        PtxModule module =
            ptx_read_module(arena, copy_bytes(arena, start, member ? size - strlen(member) : size));
        add_ptx_functions(arena, &module, report);
    }
}

static Strings architectures_of(Arena *arena, const FileReport *report) {
    Strings found = {0};
    FOR_EACH(function, report->functions) {
        if (function->arch && !strings_contain(found, function->arch))
            list_add(arena, &found, function->arch);
    }
    return found;
}

/* Adds the functions of one kind of code that are for `request`'s GPU, and notes every GPU that has some. */
static bool read_code(Arena *arena, const FileRequest *request, const Toolkit *toolkit, const Input *input,
                      bool wants_sass, Strings *architectures, FileReport *report, Error *error) {
    Job job;
    if (!dump(arena, toolkit, request->path, input->contents, wants_sass, &job, error)) return false;
    if (job.status && strstr(text_string(&job.errors), "does not contain device code"))
        return refuse_host_only(request->path, error);
    if (job.status)
        return fail(error,
                    "cuobjdump cannot read %s. It may be truncated or damaged, or from a newer CUDA than "
                    "that cuobjdump.\n%.1000s",
                    request->path, text_string(&job.errors));
    FileReport all = {0};
    if (wants_sass)
        add_sass_functions(arena, text_string(&job.output), &all);
    else if (job.output.bytes)
        add_ptx_modules(arena, job.output.bytes, &all);
    Strings found = architectures_of(arena, &all);
    FOR_EACH(arch, found)
    list_add(arena, architectures, format(arena, "%s (%s)", *arch, wants_sass ? "machine code" : "PTX"));
    FOR_EACH(function, all.functions) {
        if (!request->settings.arch || equal(function->arch, request->settings.arch))
            list_add(arena, &report->functions, *function);
    }
    report->code = wants_sass ? CODE_SASS : CODE_PTX;
    return true;
}

bool inspect_binary(Arena *arena, const FileRequest *request, const Input *input, FileReport *report,
                    Error *error) {
    if (!check_binary(request->path, input->contents, error)) return false;
    /* The two programs may be on PATH with no toolkit around them. */
    Toolkit found;
    const Toolkit *toolkit = toolkit_find(arena, request->settings.cuda_path, &found, error) ? &found : NULL;
    if (!toolkit && request->settings.cuda_path) return false;

    Strings architectures = {0};
    bool may_have_ptx =
        !request->wants_sass && (input->contents.size < sizeof(Elf64_Ehdr) || !is_cubin(input->contents));
    if (may_have_ptx && !read_code(arena, request, toolkit, input, false, &architectures, report, error))
        return false;
    if (!report->functions.count &&
        !read_code(arena, request, toolkit, input, true, &architectures, report, error))
        return false;
    if (!report->functions.count && architectures.count)
        return fail(error, "%s has no code for %s. It has %s.", request->path, request->settings.arch,
                    join(arena, architectures, ", "));
    if (!report->functions.count && request->wants_sass)
        return fail(error, "%s has no machine code. Leave out --sass to see any PTX that it has.",
                    request->path);
    if (!report->functions.count) return refuse_host_only(request->path, error);
    report->arch = join(arena, architectures_of(arena, report), ", ");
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
    const char *cubin = format(arena, "%s/code.cubin", scratch.path);
    Job job;
    bool ok = assemble(arena, toolkit, ptx, arch, ptxas_flags, cubin, &job, error) &&
              (job.status || dump(arena, toolkit, cubin, (Text){0}, true, &job, error));
    scratch_close(&scratch);
    if (!ok) return false;
    if (job.status)
        return fail(error, "%s cannot make machine code of %s for %s:\n%.3000s", path_name(job.argv.items[0]),
                    report->path, arch, text_string(&job.errors));
    report->functions = (FunctionReports){0};
    report->code = CODE_SASS;
    report->arch = arch;
    add_sass_functions(arena, text_string(&job.output), report);
    return true;
}
