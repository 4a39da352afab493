#include "jobs/inspect/library.h"

#include "util/file.h"

#include <string.h>

/* A library is known by what it holds, since it may be installed anywhere. */
static bool is_library_root(Arena *arena, const char *folder) {
    static const char *const landmarks[] = {"cuda_runtime_api.h",
                                            "__clang_cuda_runtime_wrapper.h",
                                            "stdio.h",
                                            "cstdio",
                                            "sparse_gather.cuh",
                                            "../texprobe/device.h",
                                            "../texprobe/legacy.h"};
    for (size_t i = 0; i < COUNT(landmarks); i++) {
        /* texprobe's headers may be a copy beside the user's own. */
        if (strchr(landmarks[i], '/') && !equal(path_name(folder), "texprobe")) break;
        if (is_file(format(arena, "%s/%s", folder, landmarks[i]))) return true;
    }
    return false;
}

bool is_in_library(Arena *arena, const char *path) {
    for (; !equal(path, path_parent(arena, path)); path = path_parent(arena, path))
        if (is_library_root(arena, path)) return true;
    return false;
}
