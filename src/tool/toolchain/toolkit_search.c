/* The places where people have a toolkit, in the order of preference. docs/install.md lists them for users.
 */
#include "toolchain/toolkit.h"

#include "toolchain/process.h"
#include "toolchain/toolkit_nvcc.h"
#include "util/file.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>

static const char *const naming_variables[] = {"CUDA_HOME", "CUDA_PATH"};

typedef struct {
    Arena *arena;
    Toolkits found;
    Strings identities;
} Finder;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static Strings path_variable(Arena *arena, const char *name) {
    const char *value = variable(name);
    return split(arena, value ? value : "", ":");
}

static void add(Finder *finder, Toolkit toolkit, const char *found_by) {
    Arena *arena = finder->arena;
    /* A prefix full of links to a toolkit is that toolkit again. */
    const char *identity = path_resolve(arena, format(arena, "%s/" MAIN_HEADER, toolkit.include));
    if (strings_contain(finder->identities, identity)) return;
    list_add(arena, &finder->identities, identity);
    toolkit.found_by = found_by;
    list_add(arena, &finder->found, toolkit);
}

static void consider(Finder *finder, const char *directory, const char *found_by) {
    Toolkit toolkit;
    Error unusable;
    if (directory && toolkit_open(finder->arena, directory, &toolkit, &unusable))
        add(finder, toolkit, found_by);
}

static int compare_newest_first(const void *a, const void *b) {
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

static void consider_matches(Finder *finder, const char *directory, const char *pattern,
                             const char *found_by) {
    Strings paths = find_paths(finder->arena, directory, pattern);
    if (paths.count) qsort((void *)paths.items, paths.count, sizeof *paths.items, compare_newest_first);
    FOR_EACH(path, paths) consider(finder, *path, found_by);
}

/* A real nvcc has its profile beside it. Anything else is a script or a link to ccache, whose place says
 * nothing about the toolkit that it runs. */
static bool open_nvcc(Arena *arena, const char *nvcc, Toolkit *toolkit, Error *error) {
    const char *programs = path_parent(arena, path_resolve(arena, nvcc));
    bool is_real = is_file(format(arena, "%s/nvcc.profile", programs)) && equal(path_name(programs), "bin");
    return is_real ? toolkit_open(arena, path_parent(arena, programs), toolkit, error)
                   : toolkit_of_nvcc(arena, nvcc, toolkit, error);
}

static void consider_each_nvcc(Finder *finder) {
    Arena *arena = finder->arena;
    Strings folders = path_variable(arena, "PATH");
    FOR_EACH(folder, folders) {
        const char *nvcc = find_program(arena, format(arena, "%s/nvcc", *folder));
        Toolkit toolkit;
        Error error;
        if (!nvcc) continue;
        if (open_nvcc(arena, nvcc, &toolkit, &error))
            add(finder, toolkit, "nvcc on PATH");
        else if (!finder->found.count)
            progress_note("passing over an nvcc on PATH: %s", error.message);
    }
}

static void consider_wheels(Finder *finder, const char *system) {
    Arena *arena = finder->arena;
    consider(finder, variable("VIRTUAL_ENV"), "VIRTUAL_ENV");
    Strings folders = path_variable(arena, "PYTHONPATH");
    FOR_EACH(folder, folders) consider(finder, format(arena, "%s/nvidia", *folder), "PYTHONPATH");
    /* Not resolved: a virtual environment's python3 is a link out of it. */
    const char *python = find_program(arena, "python3"), *home = variable("HOME");
    const char *prefixes[] = {python ? path_parent(arena, path_parent(arena, python)) : NULL,
                              home ? format(arena, "%s/.local", home) : NULL,
                              format(arena, "%s/usr/local", system)};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (prefixes[i]) consider_matches(finder, prefixes[i], "lib*/python3*/*-packages/nvidia", "pip");
}

Toolkits toolkit_search(Arena *arena, const char *system) {
    Finder finder = {.arena = arena};
    for (size_t i = 0; i < COUNT(naming_variables); i++)
        consider(&finder, variable(naming_variables[i]), naming_variables[i]);
    consider_each_nvcc(&finder);
    const char *prefixes[] = {"usr/local/cuda", "opt/cuda", "usr/local/cuda-*", "opt/cuda-*",
                              "opt/nvidia/hpc_sdk/Linux_*/*/cuda/[0-9]*"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        consider_matches(&finder, system, prefixes[i], "a default prefix");
    consider(&finder, variable("CONDA_PREFIX"), "CONDA_PREFIX");
    if (is_file(format(arena, "%s/usr/include/" MAIN_HEADER, system)))
        consider(&finder, format(arena, "%s/usr", system), "the distribution's package");
    consider_wheels(&finder, system);

    /* `./run` leaves this link in the build tree when it had to install a toolkit of its own. */
    const char *installed;
    Error absent;
    if (!*system && data_path(arena, "cuda", &installed, &absent)) consider(&finder, installed, "./run");
    return finder.found;
}

bool toolkit_choose(Arena *arena, const char *directory, Toolkits *found, Toolkit *toolkit, Error *error) {
    if (directory && *directory) return toolkit_open(arena, directory, toolkit, error);
    /* A wrong variable is an error: going on with another toolkit would give answers about the wrong one. */
    for (size_t i = 0; i < COUNT(naming_variables); i++) {
        const char *name = naming_variables[i], *value = variable(name);
        if (!value) continue;
        if (!toolkit_open(arena, value, toolkit, error))
            return fail(error, "%s %s names it; correct or unset that variable.", error->message, name);
        toolkit->found_by = name;
        return true;
    }
    if (!found->count) *found = toolkit_search(arena, "");
    if (!found->count) return fail(error, "found no CUDA toolkit. Install one, or pass --cuda-path.");
    *toolkit = found->items[0];
    return true;
}

bool toolkit_find(Arena *arena, const char *directory, Toolkit *toolkit, Error *error) {
    Toolkits found = {0};
    if (!toolkit_choose(arena, directory, &found, toolkit, error)) return false;
    if (found.count > 1)
        progress_note("using CUDA %s in %s (%s), the first of %zu toolkits. `texprobe doctor` lists them.",
                      toolkit->version, toolkit->root, toolkit->found_by, found.count);
    return true;
}
