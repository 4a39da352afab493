/* With --dryrun, nvcc compiles nothing and prints its settings, then the commands that it would run:
 *
 *     #$ _HERE_=/usr/bin
 *     #$ NVVMIR_LIBRARY_DIR=/usr/share/cuda
 *     #$ gcc -E -x c++ "-I/usr/include/cuda" ...
 */
#include "toolchain/toolkit_nvcc.h"

#include "toolchain/process.h"
#include "util/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char *folder_setting(Arena *arena, const char *said, const char *name) {
    const char *prefix = format(arena, "#$ %s=", name), *at = strstr(said, prefix);
    if (!at) return NULL;
    at += strlen(prefix);
    return path_resolve(arena, copy_bytes(arena, at, strcspn(at, "\n")));
}

/* nvcc quotes every path, with its -I or without. The host compiler searches /usr/include unasked. */
static const char *find_include(Arena *arena, const char *said) {
    Strings pieces = split(arena, said, "\"");
    list_add(arena, &pieces, (const char *)"/usr/include");
    FOR_EACH(piece, pieces) {
        const char *folder = *piece + (starts_with(*piece, "-I") ? 2 : 0);
        if (is_file(format(arena, "%s/" MAIN_HEADER, folder))) return path_resolve(arena, folder);
    }
    return NULL;
}

bool nvcc_paths(Arena *arena, const char *nvcc, NvccPaths *paths, Error *error) {
    Job job = {0};
    strings_add(arena, &job.argv, nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null", NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    const char *said = text_string(&job.errors);
    *paths = (NvccPaths){folder_setting(arena, said, "_HERE_"), find_include(arena, said),
                         folder_setting(arena, said, "NVVMIR_LIBRARY_DIR")};
    if (job.status != 0 || !paths->programs) {
        Strings lines = split(arena, said, "\n");
        return fail(error, "%s does not work: %s. Mend it, or pass --cuda-path another toolkit.", nvcc,
                    lines.count ? lines.items[lines.count - 1] : "it prints no settings for --dryrun");
    }
    return paths->include ||
           fail(error, "%s has no " MAIN_HEADER " on its include path. Install the CUDA runtime's headers.",
                nvcc);
}

static bool add_link(Arena *arena, const char *target, const char *folder, const char *name, Error *error) {
    const char *path = format(arena, "%s/%s", folder, name);
    if (!target || equal(path_resolve(arena, path), target)) return true;
    if (!make_directories(arena, path_parent(arena, path), error)) return false;
    unlink(path);
    /* Another texprobe may have made the same link just now. */
    return symlink(target, path) == 0 || errno == EEXIST ||
           fail(error, "cannot link %s: %s. Set XDG_CACHE_HOME to another directory.", path, strerror(errno));
}

bool nvcc_paths_link(Arena *arena, const NvccPaths *paths, const char **folder, Error *error) {
    const char *cache = cache_home(arena);
    if (!cache) return fail(error, "this toolkit needs a folder of links for clang. Set XDG_CACHE_HOME.");
    *folder = format(arena, "%s/texprobe-toolkits%s", cache, paths->programs);
    return add_link(arena, paths->programs, *folder, "bin", error) &&
           add_link(arena, paths->include, *folder, "include", error) &&
           add_link(arena, paths->libdevice, *folder, "nvvm/libdevice", error);
}
