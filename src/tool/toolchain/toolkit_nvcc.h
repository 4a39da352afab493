/* Asks an nvcc where its toolkit is, for the layouts that toolkit.c does not know: headers in include/cuda,
 * libdevice under share/, an nvcc that is a script or a link to ccache. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_TOOLKIT_NVCC_H
#define TEXPROBE_TOOLCHAIN_TOOLKIT_NVCC_H

#include "util/error.h"

/* The header by which a toolkit's include folder is known. */
#define MAIN_HEADER "cuda_runtime_api.h"

typedef struct {
    const char *programs; /* the folder of the real nvcc, behind any script */
    const char *include;
    const char *libdevice; /* the folder; NULL if nvcc names none */
} NvccPaths;

bool nvcc_paths(Arena *arena, const char *nvcc, NvccPaths *paths, Error *error);

/* clang takes a toolkit only in NVIDIA's own layout, and reads its version from there. This makes a folder of
 * links in that layout, under the user's cache. */
bool nvcc_paths_link(Arena *arena, const NvccPaths *paths, const char **folder, Error *error);

#endif
