/* Finds a CUDA toolkit. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_TOOLKIT_H
#define TEXPROBE_TOOLCHAIN_TOOLKIT_H

#include "util/error.h"

typedef struct {
    const char *root;       /* the directory as people know it */
    const char *clang_root; /* what clang needs as its --cuda-path */
    const char *include;
    const char *nvcc, *ptxas; /* NULL if the toolkit has none */
    const char *version;      /* "13.0" */
} Toolkit;

/* Uses `directory`, or searches if it is NULL. */
bool toolkit_find(Arena *arena, const char *directory, Toolkit *toolkit, Error *error);

#endif
