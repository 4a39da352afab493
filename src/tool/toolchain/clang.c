#include "toolchain/clang.h"

#include "util/file.h"

#include <ctype.h>
#include <llvm/Config/llvm-config.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ARCH "sm_90"

static size_t processor_count(void) {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable) : 1;
}

/* The clang that belongs to the LLVM we link comes first: its IR is sure to be readable. */
static const char *search_clang(Arena *arena) {
    const char *names[] = {format(arena, "clang-%d", LLVM_VERSION_MAJOR), TEXPROBE_LLVM_BIN "/clang",
                           "clang"};
    const char *path = NULL;
    for (size_t i = 0; !path && i < COUNT(names); i++) path = find_program(arena, names[i]);
    return path;
}

Toolchain toolchain_defaults(const Settings *settings) {
    return (Toolchain){
        .arch = settings->arch ? settings->arch : DEFAULT_ARCH,
        .jobs = settings->jobs ? settings->jobs : processor_count(),
        .use_cache = !settings->no_cache,
    };
}

bool clang_find(Arena *arena, const char *path, Toolchain *toolchain, Error *error) {
    toolchain->clang = path ? find_program(arena, path) : search_clang(arena);
    if (toolchain->clang) return true;
    if (path)
        return fail(error, "--clang %s is not a program. Give the path of clang %d.", path,
                    LLVM_VERSION_MAJOR);
    return fail(error, "found no clang. Install clang %d, or pass --clang.", LLVM_VERSION_MAJOR);
}

bool toolchain_find(Arena *arena, const Settings *settings, Toolchain *toolchain, Error *error) {
    *toolchain = toolchain_defaults(settings);
    return toolkit_find(arena, settings->cuda_path, &toolchain->toolkit, error) &&
           clang_find(arena, settings->clang_path, toolchain, error) &&
           data_path(arena, "probes", &toolchain->probes, error);
}

bool clang_check(Arena *arena, Toolchain *toolchain, Error *error) {
    if (toolchain->clang_version) return true;
    Job jobs[2] = {0};
    strings_add(arena, &jobs[0].argv, toolchain->clang, "--version", NULL);
    strings_add(arena, &jobs[1].argv, toolchain->clang, "-print-resource-dir", NULL);
    if (!run_jobs(arena, jobs, 2, toolchain->jobs, NULL, error)) return false;
    const char *banner = strstr(text_string(&jobs[0].output), "clang version ");
    Strings resources = split(arena, text_string(&jobs[1].output), "\n");
    if (!banner || !resources.count)
        return fail(error, "%s is not clang. Install clang %d, or pass --clang.", toolchain->clang,
                    LLVM_VERSION_MAJOR);
    banner += strlen("clang version ");
    const char *version = copy_bytes(arena, banner, strspn(banner, "0123456789."));
    long major = strtol(version, NULL, 10);
    const char *cuda = toolchain->toolkit.version;
    if (major < LLVM_VERSION_MAJOR)
        return fail(error,
                    "clang %s cannot read the texture calls of CUDA%s%s. Install clang %d, or pass --clang.",
                    version, cuda ? " " : "", cuda ? cuda : "", LLVM_VERSION_MAJOR);
    if (major > LLVM_VERSION_MAJOR)
        return fail(error,
                    "clang %s writes IR that texprobe's LLVM %d cannot read. Pass --clang with clang %d, or "
                    "build texprobe against LLVM %ld.",
                    version, LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR, major);
    toolchain->clang_version = version;
    toolchain->clang_resources = resources.items[0];
    const char *mark = "InstalledDir: ", *home = strstr(banner, mark);
    toolchain->clang_itself =
        home ? format(arena, "%.*s/clang", (int)strcspn(home + strlen(mark), "\n"), home + strlen(mark))
             : toolchain->clang;
    return true;
}

Strings clang_argv(Arena *arena, const Toolchain *toolchain, Headers headers) {
    Strings flags = {0};
    strings_add(arena, &flags, toolchain->clang, "-x", "cuda", "-std=c++17", "--cuda-device-only",
                "-nocudalib", format(arena, "--cuda-path=%s", toolchain->toolkit.clang_root),
                format(arena, "--cuda-gpu-arch=%s", toolchain->arch), "--no-cuda-version-check",
                "-Wno-unknown-cuda-version", "-fsigned-char", "-fno-color-diagnostics", NULL);
    const Toolkit *toolkit = &toolchain->toolkit;
    const char *shims = format(arena, "%s/shims/cuda-%s", toolchain->probes, toolkit->version);
    if (is_directory(shims)) strings_add(arena, &flags, "-isystem", shims, NULL);
    FOR_EACH(folder, toolkit->more_includes) strings_add(arena, &flags, "-isystem", *folder, NULL);
    /* By itself clang looks there last, after /usr/local/include and /usr/include, which may hold another
     * toolkit. But /usr/include must stay behind the C++ library, for that library's #include_next. */
    const char *include = format(arena, "%s/include", toolkit->clang_root);
    if (!equal(include, "/usr/include")) strings_add(arena, &flags, "-isystem", include, NULL);
    if (headers == HEADERS_LEAN)
        strings_add(arena, &flags, "-nocudainc", "-D__CUDACC__", NULL);
    else
        strings_add(arena, &flags, "-idirafter", format(arena, "%s/shims/missing", toolchain->probes), NULL);
    /* CUDA 13.2 uses this in a header that clang reads, and defines it in one that clang skips. Only releases
     * after 22.1.0 make up for that. */
    if (headers != HEADERS_LEAN) list_add(arena, &flags, "-D_NV_RSQRT_SPECIFIER=");
    if (headers == HEADERS_NO_TEXTURES) list_add(arena, &flags, "-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__");
    if (headers == HEADERS_FULL)
        strings_add(arena, &flags, "-include", format(arena, "%s/shims/sparse_gather.cuh", toolchain->probes),
                    NULL);
    /* clang picks its PTX by the toolkit, and stops if that lacks the GPU. Of two versions the later counts.
     */
    if (arch_ptx_version(toolchain->arch) > OLDEST_PTX)
        strings_add(arena, &flags, "-Xclang", "-target-feature", "-Xclang",
                    format(arena, "+ptx%d", arch_ptx_version(toolchain->arch)), NULL);
    /* Unless told a version that it knows, clang turns <<<>>> into a call that CUDA 10 removed. */
    strings_add(arena, &flags, "-Xclang", "-target-sdk-version=12.0", NULL);
    return flags;
}

Job clang_job(Arena *arena, const Toolchain *toolchain, Headers headers) {
    Job job = {.argv = clang_argv(arena, toolchain, headers), .input = {.arena = arena}};
    strings_add(arena, &job.argv, "-fno-crash-diagnostics", "-MD", "-MT", "out", "-MF", JOB_SIDE_PATH, NULL);
    return job;
}

/* The list is a Make rule: "out: a.h dir\ with\ spaces/b.h \", and so on. */
void clang_add_dependencies(Arena *arena, const Job *job, Strings *files) {
    const char *at = strchr(text_string(&job->side), ':');
    if (!at) return;
    Text file = {.arena = arena};
    do {
        at++;
        if (*at == '\\' && at[1] == '\n') continue;
        if (*at && *at != ' ' && *at != '\n') {
            if ((*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$')) at++;
            text_add_bytes(&file, at, 1);
        } else if (file.size) {
            if (!equal(file.bytes, JOB_INPUT_PATH) && !strings_contain(*files, file.bytes))
                list_add(arena, files, file.bytes);
            file = (Text){.arena = arena};
        }
    } while (*at);
}
