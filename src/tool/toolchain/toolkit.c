/* Reads the layout of one toolkit. toolkit_search.c knows where to look for them. */
#include "toolchain/toolkit.h"

#include "toolchain/process.h"
#include "toolchain/toolkit_nvcc.h"
#include "util/file.h"
#include "util/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
#define HOST_TARGET "sbsa-linux"
#else
#define HOST_TARGET "x86_64-linux"
#endif

/* The include folder of the prefix or the wheels in `directory`; or NULL. */
static const char *find_include(Arena *arena, const char *directory) {
    const char *prefixes[] = {"", "targets/" HOST_TARGET "/", "targets/*/"};
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        Strings found = find_paths(arena, directory, format(arena, "%sinclude/" MAIN_HEADER, prefixes[i]));
        if (found.count && is_file(found.items[0])) return path_parent(arena, found.items[0]);
    }
    const char *holders[] = {"", "nvidia/", "lib*/python3*/*-packages/nvidia/"};
    const char *wheels[] = {"cu[1-9][0-9]", "cuda_runtime"};
    for (size_t i = 0; i < COUNT(holders); i++) {
        for (size_t j = 0; j < COUNT(wheels); j++) {
            Strings found = find_paths(arena, directory,
                                       format(arena, "%s%s/include/" MAIN_HEADER, holders[i], wheels[j]));
            if (!found.count) continue;
            /* Resolved, since a virtual environment's lib64 is a link to its lib. */
            return path_resolve(arena, path_parent(arena, found.items[found.count - 1]));
        }
    }
    return NULL;
}

/* Some folders that go by a toolkit's name hold no headers, and belong to a toolkit further up. */
static const char *owner_of(Arena *arena, const char *directory) {
    const char *parent = path_parent(arena, directory);
    if (ends_with(directory, "/nvidia/cuda_nvcc")) return parent;
    if (ends_with(directory, "/lib/cuda") || ends_with(directory, "/lib/nvidia-cuda-toolkit"))
        return path_parent(arena, parent);
    return NULL;
}

static void add_include(Arena *arena, Toolkit *toolkit, const char *folder) {
    if (is_directory(folder)) list_add(arena, &toolkit->more_includes, folder);
}

static Toolkit read_layout(Arena *arena, const char *include) {
    const char *holder = path_parent(arena, include), *above = path_parent(arena, holder);
    Toolkit toolkit = {.root = holder, .clang_root = holder, .include = include};
    const char *programs = holder;
    if (ends_with(holder, "/nvidia/cuda_runtime")) {
        toolkit.layout = LAYOUT_SPLIT_WHEELS;
        toolkit.root = above;
        programs = toolkit.clang_root = format(arena, "%s/cuda_nvcc", above);
        list_add(arena, &toolkit.more_includes, include);
        add_include(arena, &toolkit, format(arena, "%s/cuda_cccl/include", above));
        add_include(arena, &toolkit, format(arena, "%s/curand/include", above));
    } else {
        if (equal(path_name(above), "targets")) programs = toolkit.root = path_parent(arena, above);
        if (equal(path_name(above), "nvidia") && starts_with(path_name(holder), "cu1"))
            toolkit.layout = LAYOUT_WHEELS;
        else if (is_directory(format(arena, "%s/conda-meta", toolkit.root)))
            toolkit.layout = LAYOUT_CONDA;
        else if (equal(path_name(toolkit.root), "usr"))
            toolkit.layout = LAYOUT_DISTRIBUTION;
        add_include(arena, &toolkit, format(arena, "%s/cccl", include));
    }
    toolkit.nvcc = find_program(arena, format(arena, "%s/bin/nvcc", programs));
    toolkit.ptxas = find_program(arena, format(arena, "%s/bin/ptxas", programs));
    return toolkit;
}

/* From the header, since many toolkits have no version.json. */
static bool read_version(Arena *arena, Toolkit *toolkit, Error *error) {
    static const char macro[] = "define CUDART_VERSION";
    const char *path = format(arena, "%s/" MAIN_HEADER, toolkit->include);
    Text header;
    if (!file_read(arena, path, LIMIT_SOURCE_BYTES, &header, error)) return false;
    const char *definition = strstr(text_string(&header), macro);
    long version = definition ? strtol(definition + strlen(macro), NULL, 10) : 0;
    if (version < 1000) return fail(error, "%s defines no CUDART_VERSION. Install the toolkit again.", path);
    toolkit->version = format(arena, "%ld.%ld", version / 1000, version % 1000 / 10);
    return true;
}

bool toolkit_of_nvcc(Arena *arena, const char *nvcc, Toolkit *toolkit, Error *error) {
    NvccPaths paths;
    if (!nvcc_paths(arena, nvcc, &paths, error)) return false;
    *toolkit = (Toolkit){.root = path_parent(arena, paths.programs), .nvcc = nvcc};
    toolkit->ptxas = find_program(arena, format(arena, "%s/ptxas", paths.programs));
    if (starts_with(paths.include, "/usr/include")) toolkit->layout = LAYOUT_DISTRIBUTION;
    if (equal(paths.include, "/usr/include"))
        toolkit->clang_root = "/usr";
    else if (!nvcc_paths_link(arena, &paths, &toolkit->clang_root, error))
        return false;
    /* By the name that clang will give the headers. */
    toolkit->include = format(arena, "%s/include", toolkit->clang_root);
    add_include(arena, toolkit, format(arena, "%s/cccl", toolkit->include));
    return read_version(arena, toolkit, error);
}

bool toolkit_open(Arena *arena, const char *directory, Toolkit *toolkit, Error *error) {
    const char *resolved = path_resolve(arena, directory);
    const char *include = resolved ? find_include(arena, resolved) : NULL;
    const char *owner = resolved && !include ? owner_of(arena, resolved) : NULL;
    if (owner) include = find_include(arena, owner);
    const char *nvcc = resolved ? find_program(arena, format(arena, "%s/bin/nvcc", resolved)) : NULL;
    if (!include && nvcc) return toolkit_of_nvcc(arena, nvcc, toolkit, error);
    if (!include)
        return fail(error,
                    "%s is not a CUDA toolkit: it has neither bin/nvcc nor include/" MAIN_HEADER
                    ". Pass --cuda-path the directory that holds one of them.",
                    directory);
    *toolkit = read_layout(arena, include);
    if (!read_version(arena, toolkit, error)) return false;

    /* PyTorch and CuPy bring the runtime's headers alone. clang also insists on a bin folder. */
    const char *needs[] = {"include/crt/host_config.h", "bin"};
    for (size_t i = 0; i < COUNT(needs); i++)
        if (!path_resolve(arena, format(arena, "%s/%s", toolkit->clang_root, needs[i])))
            return fail(error, "CUDA %s in %s lacks the compiler's part: it has no %s. Run `%s`.",
                        toolkit->version, toolkit->root, needs[i], toolkit_nvcc_command(arena, toolkit));
    return true;
}

const char *shell_word(Arena *arena, const char *word) {
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("/._+-", *at))
            return format(arena, "'%s'", replace_all(arena, word, "'", "'\\''"));
    return word;
}

const char *conda_program(Arena *arena) {
    const char *names[] = {"conda", "mamba", "micromamba"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (find_program(arena, names[i])) return names[i];
    return names[0];
}

/* The pip of the environment that holds the wheels, which need not be the active one. */
static const char *pip_program(Arena *arena, const Toolkit *toolkit) {
    const char *wheels = toolkit->layout == LAYOUT_WHEELS ? path_parent(arena, toolkit->root) : toolkit->root;
    const char *library = path_parent(arena, path_parent(arena, wheels)); /* PREFIX/lib/python3.N */
    const char *python =
        format(arena, "%s/bin/%s", path_parent(arena, path_parent(arena, library)), path_name(library));
    return starts_with(path_name(library), "python3") && find_program(arena, python)
               ? format(arena, "%s -m pip", shell_word(arena, python))
               : "pip";
}

const char *toolkit_nvcc_command(Arena *arena, const Toolkit *toolkit) {
    const char *version = toolkit->version;
    switch (toolkit->layout) {
    case LAYOUT_CONDA:
        return format(arena, "%s install -p %s -c conda-forge cuda-nvcc-impl cuda-version=%s",
                      conda_program(arena), shell_word(arena, toolkit->root), version);
    case LAYOUT_DISTRIBUTION: return "sudo apt-get install nvidia-cuda-toolkit";
    case LAYOUT_WHEELS:
        return format(arena, "%s install 'cuda-toolkit[nvcc,crt,nvvm,cccl]==%s.*'",
                      pip_program(arena, toolkit), version);
    case LAYOUT_SPLIT_WHEELS:
        return format(arena, "%s install 'nvidia-cuda-nvcc-cu12==%s.*'", pip_program(arena, toolkit),
                      version);
    default: return format(arena, "sudo apt-get install cuda-nvcc-%s", replace_all(arena, version, ".", "-"));
    }
}
