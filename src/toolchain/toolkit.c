#include "toolchain/toolkit.h"

#include "toolchain/process.h"
#include "util/file.h"
#include "util/limits.h"

#include <stdlib.h>
#include <string.h>

static bool open_toolkit(Arena *arena, const char *directory, Toolkit *toolkit, Error *error) {
    const char *root = path_resolve(arena, directory);
    Strings headers = {0};
    if (root) headers = find_paths(arena, root, "include/cuda_runtime_api.h");
    if (root && !headers.count) headers = find_paths(arena, root, "targets/*/include/cuda_runtime_api.h");
    if (!headers.count)
        return fail(error,
                    "%s is not a CUDA toolkit: it has no include/cuda_runtime_api.h. Pass --cuda-path the "
                    "directory that holds bin/nvcc.",
                    directory);
    Text header;
    if (!file_read(arena, headers.items[0], LIMIT_SOURCE_BYTES, &header, error)) return false;
    const char *definition = strstr(text_string(&header), "define CUDART_VERSION");
    long version = definition ? strtol(definition + strlen("define CUDART_VERSION"), NULL, 10) : 0;
    const char *include = path_parent(arena, headers.items[0]);
    *toolkit = (Toolkit){
        .root = root,
        .clang_root = path_parent(arena, include),
        .include = include,
        .nvcc = find_program(arena, format(arena, "%s/bin/nvcc", root)),
        .ptxas = find_program(arena, format(arena, "%s/bin/ptxas", root)),
        .version = format(arena, "%ld.%ld", version / 1000, version % 1000 / 10),
    };
    return true;
}

bool toolkit_find(Arena *arena, const char *directory, Toolkit *toolkit, Error *error) {
    if (!directory) directory = getenv("CUDA_HOME");
    if (directory && *directory) return open_toolkit(arena, directory, toolkit, error);
    return open_toolkit(arena, "/usr/local/cuda", toolkit, error) ||
           fail(error, "found no CUDA toolkit. Install one, or pass --cuda-path.");
}
