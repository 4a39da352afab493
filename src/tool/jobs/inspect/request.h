/* What is asked about one file. */
#ifndef TEXPROBE_JOBS_INSPECT_REQUEST_H
#define TEXPROBE_JOBS_INSPECT_REQUEST_H

#include "toolchain/nvcc.h"

/* The pointers but `path` are NULL if not given. */
typedef struct {
    const char *path;
    const char *level;    /* "-O2" */
    const char *compiler; /* "clang" or "nvcc" */
    const char *build;    /* the folder of a compile_commands.json */
    const char *kernel;   /* a pattern; functions that do not match it may be left out */
    Strings flags;        /* clang's or nvcc's */
    bool wants_sass;
    Settings settings;
} FileRequest;

#endif
