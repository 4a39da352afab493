#include "toolchain/nvcc.h"

#include "util/file.h"

#include <stdlib.h>
#include <string.h>

const char *const compiler_names[COMPILER_COUNT] = {"clang", "nvcc"};

bool nvcc_check(Arena *arena, const Toolkit *toolkit, Error *error) {
    return (toolkit->nvcc && toolkit->ptxas) ||
           fail(error, "CUDA %s in %s has no %s. Run `%s`, or pass --cuda-path.", toolkit->version,
                toolkit->root, toolkit->nvcc ? "ptxas" : "nvcc", toolkit_nvcc_command(arena, toolkit));
}

Job nvcc_job(Arena *arena, const Toolkit *toolkit) {
    Job job = {.input = {.arena = arena}};
    /* The host compiler only preprocesses, so one that is newer than the toolkit will do. */
    strings_add(arena, &job.argv, toolkit->nvcc, "-x", "cu", "-w", "-allow-unsupported-compiler", NULL);
    return job;
}

static int compare_architectures(const void *a, const void *b) {
    return arch_number(*(const char *const *)a) - arch_number(*(const char *const *)b);
}

bool nvcc_architectures(Arena *arena, const Toolkit *toolkit, Strings *architectures, Error *error) {
    Job job = {0};
    strings_add(arena, &job.argv, toolkit->nvcc, "--list-gpu-code", NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    *architectures = split(arena, text_string(&job.output), " \r\n");
    if (job.status || !architectures->count)
        return fail(error, "%s lists no GPU. `texprobe doctor` checks the toolchain.\n%.500s", toolkit->nvcc,
                    text_string(&job.errors));
    qsort(architectures->items, architectures->count, sizeof(char *), compare_architectures);
    return true;
}

const char *find_libdevice(Arena *arena, const Toolkit *toolkit) {
    Strings paths = find_paths(arena, toolkit->clang_root, "nvvm/libdevice/libdevice*.bc");
    if (!paths.count) paths = find_paths(arena, toolkit->root, "nvvm/libdevice/libdevice*.bc");
    return paths.count ? paths.items[0] : NULL;
}

bool find_binary_tool(Arena *arena, const Toolkit *toolkit, const char *name, const char **path,
                      Error *error) {
    *path = toolkit ? find_program(arena, format(arena, "%s/bin/%s", toolkit->root, name)) : NULL;
    if (!*path) *path = find_program(arena, name);
    return *path ||
           fail(error,
                "found no %s in the toolkit or on PATH. It comes apart from nvcc: run `pip install "
                "nvidia-cuda-cuobjdump nvidia-cuda-nvdisasm` or `%s install -c conda-forge cuda-cuobjdump "
                "cuda-nvdisasm`, and put their bin folder on PATH.",
                name, conda_program(arena));
}
