#include "jobs/doctor/doctor.h"

#include "survey/probe.h"
#include "survey/scan/scan.h"
#include "toolchain/driver.h"
#include "toolchain/llvm/module.h"
#include "toolchain/scratch.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/progress.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* What the fixes install: a toolkit that is known to work. */
#define GOOD_CUDA "13.0"
/* The last major version that compiles for GPUs before sm_75. */
#define OLDER_CUDA "12.9"
#define OLDEST_CUDA_MAJOR 12

typedef struct {
    Arena *arena;
    Toolchain toolchain;
    Findings findings;
    int oldest_arch; /* that nvcc compiles for; 0 if unknown */
} Doctor;

/* Returns whether all is well. */
static bool report(Doctor *doctor, const char *subject, Health health, const char *text, const char *fix) {
    list_add(doctor->arena, &doctor->findings,
             (Finding){subject, health, format(doctor->arena, "%s", text), fix});
    return health == HEALTH_OK;
}

static bool uses_apt(Arena *arena) {
    return find_program(arena, "apt-get") && !getenv("CONDA_PREFIX");
}

static const char *install_command(Arena *arena, const char *debian, const char *conda) {
    return uses_apt(arena) ? format(arena, "sudo apt-get install %s", debian)
                           : format(arena, "%s install -c conda-forge %s", conda_program(arena), conda);
}

static const char *conda_toolkit_command(Arena *arena, const char *version) {
    return format(arena,
                  "%s create -p ~/cuda-%s -c conda-forge cuda-version=%s cuda-cudart-dev cuda-nvcc-impl && "
                  "export CUDA_HOME=~/cuda-%s",
                  conda_program(arena), version, version, version);
}

static const char *new_toolkit_command(Arena *arena) {
    if (!find_program(arena, "pip")) return conda_toolkit_command(arena, GOOD_CUDA);
    return "pip install --target ~/cuda-" GOOD_CUDA " 'cuda-toolkit[nvcc,crt,nvvm,cccl,cudart]==" GOOD_CUDA
           ".*' && export CUDA_HOME=~/cuda-" GOOD_CUDA;
}

static bool check_clang(Doctor *doctor, const char *path) {
    Arena *arena = doctor->arena;
    Toolchain *toolchain = &doctor->toolchain, searched = *toolchain;
    Error error, unused;
    if (clang_find(arena, path, toolchain, &error) && clang_check(arena, toolchain, &error))
        return report(doctor, "clang", HEALTH_OK,
                      format(arena, "%s at %s", toolchain->clang_version, toolchain->clang), NULL);
    bool has_another =
        path && clang_find(arena, NULL, &searched, &unused) && clang_check(arena, &searched, &unused);
    return report(doctor, "clang", HEALTH_PROBLEM, error.message,
                  has_another ? format(arena, "texprobe doctor --clang %s", shell_word(arena, searched.clang))
                              : install_command(arena, format(arena, "clang-%d", LLVM_VERSION_MAJOR),
                                                format(arena, "clangxx=%d", LLVM_VERSION_MAJOR)));
}

static const char *describe(Arena *arena, const Toolkit *toolkit) {
    return format(arena, "CUDA %s in %s (%s)", toolkit->version, toolkit->root,
                  toolkit->found_by ? toolkit->found_by : "--cuda-path");
}

static bool check_toolkits(Doctor *doctor, const char *directory) {
    Arena *arena = doctor->arena;
    Toolkits all = toolkit_search(arena, "");
    Toolkit used = {0};
    Error error;
    bool ok = toolkit_choose(arena, directory, &all, &used, &error);
    if (ok) {
        doctor->toolchain.toolkit = used;
        report(doctor, "toolkit", HEALTH_OK, describe(arena, &used), NULL);
    } else if (used.version) {
        const char *fix = toolkit_nvcc_command(arena, &used);
        report(doctor, "toolkit", HEALTH_PROBLEM,
               replace_all(arena, error.message, format(arena, " Run `%s`.", fix), ""), fix);
    } else if (all.count) {
        report(doctor, "toolkit", HEALTH_PROBLEM, error.message,
               format(arena, directory ? "texprobe doctor --cuda-path %s" : "export CUDA_HOME=%s",
                      shell_word(arena, all.items[0].root)));
    } else {
        report(doctor, "toolkit", HEALTH_PROBLEM, error.message, new_toolkit_command(arena));
    }
    FOR_EACH(other, all) {
        if (ok && equal(other->root, used.root)) continue;
        report(doctor, "toolkit", HEALTH_NOTE, format(arena, "not used: %s", describe(arena, other)), NULL);
    }
    return ok;
}

/* Takes the first of the toolkit's calls through every stage that `generate` uses. */
static bool lower_one_call(Arena *arena, Toolchain toolchain, const char **summary, Error *error) {
    Catalog catalog = {0};
    Unit unit;
    Batches batches;
    Strings files = {0};
    toolchain.jobs = 1;
    if (!discover_toolkit(arena, &toolchain, &catalog, &unit, error)) return false;
    size_t found = unit.calls.count;
    while (unit.calls.count > 1 && unit.calls.items->failure) unit.calls.items++, unit.calls.count--;
    unit.calls.count = 1;
    Call *call = unit.calls.items;
    if (!probe_compile(arena, &toolchain, &unit, 1, &batches, &files, error)) return false;
    if (!scan_batch(arena, batches.items, error)) return false;
    if (call->failure) return fail(error, "cannot lower %s: %s", call->callee, call->failure);
    *summary = format(arena, "clang finds %zu calls, and lowers %s to %s", found,
                      wrapper_call(arena, &call->wrapper), wrapper_instruction(&call->wrapper)->opcode);
    return true;
}

static void check_probe(Doctor *doctor) {
    Arena *arena = doctor->arena;
    const char *summary, *fix = new_toolkit_command(arena);
    Error error;
    progress_show("compiling a probe with clang");
    if (lower_one_call(arena, doctor->toolchain, &summary, &error)) {
        report(doctor, "probe", HEALTH_OK, summary, NULL);
        return;
    }
    char *backtrace = strstr(error.message, "PLEASE submit a bug report");
    if (backtrace) *backtrace = '\0';
    if (strstr(error.message, "'cmath' file not found") || strstr(error.message, "'climits' file not found"))
        fix = install_command(arena, "g++", "gxx");
    else if (strstr(error.message, "--arch") || strstr(error.message, "gpu architecture") ||
             strstr(error.message, "does not support target"))
        fix = "texprobe doctor --arch sm_90";
    report(doctor, "probe", HEALTH_PROBLEM,
           replace_all(arena, error.message, " `texprobe doctor` checks the toolchain.", ""), fix);
}

static bool file_holds(Arena *arena, const char *path, const char *part) {
    Text file;
    Error unread;
    return file_read(arena, path, LIMIT_IR_BYTES, &file, &unread) &&
           memmem(file.bytes, file.size, part, strlen(part));
}

/* probes/doctor/references.cu explains the signs. */
static void judge_references(Doctor *doctor, const Job *job, const char *folder) {
    static const struct {
        const char *file, *sign;
    } signs[] = {
        {"references.ptx", ".texref probe_texture"}, {"references.ptx", ".surfref probe_surface"},
        {"references.ptx", "[probe_texture,"},       {"references.ptx", "[probe_surface,"},
        {"references.o", "tp_probe_registered"},
    };
    Arena *arena = doctor->arena;
    const char *fault = job->status ? format(arena, "%.1000s", text_string(&job->errors)) : NULL;
    for (size_t i = 0; !fault && i < COUNT(signs); i++)
        if (!file_holds(arena, format(arena, "%s/%s", folder, signs[i].file), signs[i].sign))
            fault = format(arena, "%s lacks \"%s\"", signs[i].file, signs[i].sign);
    if (fault)
        report(doctor, "references", HEALTH_PROBLEM,
               format(arena, "this nvcc has dropped the texture references that texprobe/legacy.h needs:\n%s",
                      fault),
               new_toolkit_command(arena));
    else
        report(doctor, "references", HEALTH_OK,
               "nvcc still has the texture references that texprobe/legacy.h needs", NULL);
}

static bool judge_nvcc(Doctor *doctor, const Job *version, const Job *targets, const Job *kernel) {
    Arena *arena = doctor->arena;
    const Toolkit *toolkit = &doctor->toolchain.toolkit;
    const char *arch = doctor->toolchain.arch, *errors = text_string(&kernel->errors);
    Strings codes = split(arena, text_string(&targets->output), "\n");
    bool knows_arch = false;
    FOR_EACH(code, codes) {
        int number = arch_number(*code);
        knows_arch |= number == arch_number(arch);
        if (number && (!doctor->oldest_arch || number < doctor->oldest_arch)) doctor->oldest_arch = number;
    }
    if (kernel->status) {
        const char *fix = toolkit_nvcc_command(arena, toolkit);
        if (doctor->oldest_arch && !knows_arch)
            fix = format(arena, "texprobe doctor --arch sm_%d", doctor->oldest_arch);
        else if (strstr(errors, "unsupported GNU version"))
            fix = format(arena, "%s && export NVCC_PREPEND_FLAGS='-ccbin %s'",
                         install_command(arena, "g++-12", "gxx=12"), uses_apt(arena) ? "g++-12" : "g++");
        else if (!find_program(arena, "gcc") || strstr(errors, "cc1plus"))
            fix = install_command(arena, "g++", "gxx");
        return report(
            doctor, "nvcc", HEALTH_PROBLEM,
            format(arena, "%s cannot compile a kernel for %s:\n%.1000s", toolkit->nvcc, arch, errors), fix);
    }
    const char *release = strstr(text_string(&version->output), ", V");
    release =
        release ? copy_bytes(arena, release + 3, strspn(release + 3, "0123456789.")) : "an unknown version";
    if (!starts_with(release, format(arena, "%s.", toolkit->version)))
        report(doctor, "nvcc", HEALTH_NOTE,
               format(arena, "nvcc is %s, and the headers are of CUDA %s", release, toolkit->version),
               toolkit_nvcc_command(arena, toolkit));
    return report(doctor, "nvcc", HEALTH_OK,
                  format(arena, "%s at %s compiles a texture fetch for %s", release, toolkit->nvcc, arch),
                  NULL);
}

static bool run_nvcc(Doctor *doctor, const char *folder, Error *error) {
    static const char source[] =
        "__global__ void fetch(cudaTextureObject_t texture, float *x) { *x = tex1D<float>(texture, *x); }\n";
    Arena *arena = doctor->arena;
    const Toolchain *toolchain = &doctor->toolchain;
    const char *nvcc = toolchain->toolkit.nvcc, *kernel = format(arena, "%s/fetch.cu", folder);
    enum { REFERENCES, KERNEL, VERSION, TARGETS, JOB_COUNT };
    Job jobs[JOB_COUNT] = {0};
    strings_add(arena, &jobs[REFERENCES].argv, nvcc, "-arch", toolchain->arch, "-c", "--keep", "--keep-dir",
                folder, "-o", format(arena, "%s/references.o", folder),
                format(arena, "%s/doctor/references.cu", toolchain->probes), NULL);
    strings_add(arena, &jobs[KERNEL].argv, nvcc, "-arch", toolchain->arch, "-cubin", "-o",
                format(arena, "%s/fetch.cubin", folder), kernel, NULL);
    strings_add(arena, &jobs[VERSION].argv, nvcc, "--version", NULL);
    strings_add(arena, &jobs[TARGETS].argv, nvcc, "--list-gpu-code", NULL);
    if (!file_write(kernel, source, strlen(source), error) ||
        !run_jobs(arena, jobs, JOB_COUNT, toolchain->jobs, "running nvcc", error))
        return false;
    if (judge_nvcc(doctor, &jobs[VERSION], &jobs[TARGETS], &jobs[KERNEL]))
        judge_references(doctor, &jobs[REFERENCES], folder);
    return true;
}

static void check_nvcc(Doctor *doctor) {
    Arena *arena = doctor->arena;
    const Toolkit *toolkit = &doctor->toolchain.toolkit;
    if (!toolkit->nvcc) {
        /* NVIDIA has published no wheel of CUDA 12's nvcc: the one of that name holds ptxas alone. */
        report(doctor, "nvcc", HEALTH_NOTE, "this toolkit has none, and only `texprobe verify` needs it",
               toolkit->layout == LAYOUT_SPLIT_WHEELS ? conda_toolkit_command(arena, toolkit->version)
                                                      : toolkit_nvcc_command(arena, toolkit));
        return;
    }
    Scratch scratch;
    Error error;
    if (!scratch_open(arena, &scratch, &error)) {
        report(doctor, "nvcc", HEALTH_PROBLEM, error.message, "export TMPDIR=/var/tmp");
        return;
    }
    if (!run_nvcc(doctor, scratch.path, &error))
        report(doctor, "nvcc", HEALTH_PROBLEM, error.message, toolkit_nvcc_command(arena, toolkit));
    scratch_close(&scratch);
}

static void check_gpu(Doctor *doctor, const Driver *driver, const Gpu *gpu) {
    Arena *arena = doctor->arena;
    const char *cuda = doctor->toolchain.toolkit.version;
    const char *newest = format(arena, "%d.%d", driver->cuda_major, driver->cuda_minor);
    const char *text = format(arena, "%s (sm_%d), with a driver for CUDA %s", gpu->name, gpu->arch, newest);
    if (cuda && strtol(cuda, NULL, 10) > driver->cuda_major)
        report(doctor, "gpu", HEALTH_PROBLEM, format(arena, "%s, cannot run what CUDA %s builds", text, cuda),
               driver->cuda_major < OLDEST_CUDA_MAJOR
                   ? "sudo apt-get install nvidia-driver  # or your distribution's newest"
                   : conda_toolkit_command(arena, newest));
    else if (gpu->arch < doctor->oldest_arch)
        report(doctor, "gpu", HEALTH_PROBLEM,
               format(arena, "%s, is older than sm_%d, the oldest that this nvcc compiles for", text,
                      doctor->oldest_arch),
               conda_toolkit_command(arena, OLDER_CUDA));
    else if (cuda && strverscmp(cuda, newest) > 0)
        report(doctor, "gpu", HEALTH_NOTE,
               format(arena, "%s, runs the machine code of CUDA %s but not its PTX", text, cuda),
               format(arena, "./run build -DCMAKE_CUDA_ARCHITECTURES=%d", gpu->arch));
    else
        report(doctor, "gpu", HEALTH_OK, text, NULL);
}

static void check_gpus(Doctor *doctor) {
    Arena *arena = doctor->arena;
    Driver driver;
    Error error;
    if (!driver_query(arena, &driver, &error)) {
        /* Mostly a driver that was upgraded under its loaded kernel module. */
        report(doctor, "gpu", HEALTH_PROBLEM, error.message, "nvidia-smi || sudo reboot");
        return;
    }
    if (!driver.gpus.count)
        report(doctor, "gpu", HEALTH_NOTE,
               format(arena, "%s; only running kernels needs a GPU",
                      driver.is_installed ? "the driver sees none" : "no NVIDIA driver is installed"),
               getenv("CUDA_VISIBLE_DEVICES") && driver.is_installed ? "unset CUDA_VISIBLE_DEVICES" : NULL);

    FOR_EACH(gpu, driver.gpus) check_gpu(doctor, &driver, gpu);
}

Findings doctor_examine(Arena *arena, const Settings *settings) {
    Doctor doctor = {.arena = arena, .toolchain = toolchain_defaults(settings)};
    Error error;
    bool has_probes = data_path(arena, "probes", &doctor.toolchain.probes, &error) ||
                      report(&doctor, "texprobe", HEALTH_PROBLEM, error.message, "cmake --install build");
    bool has_clang = check_clang(&doctor, settings->clang_path);
    bool has_toolkit = check_toolkits(&doctor, settings->cuda_path);
    if (has_probes && has_toolkit && has_clang) check_probe(&doctor);
    if (has_probes && has_toolkit) check_nvcc(&doctor);
    check_gpus(&doctor);
    return doctor.findings;
}
