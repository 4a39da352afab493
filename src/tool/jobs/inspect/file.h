/* Says what each function of a .cu, .ll or .bc file uses, in the JSON that docs/inspect.md describes. */
#ifndef TEXPROBE_JOBS_INSPECT_FILE_H
#define TEXPROBE_JOBS_INSPECT_FILE_H

#include "toolchain/clang.h"

#include <jansson.h>

typedef struct {
    const char *path;
    const char *level; /* "-O2"; NULL for the default */
    Strings flags;     /* for clang */
    Settings settings;
} FileRequest;

/* Only source needs clang and a toolkit. The caller owns the reference. */
bool inspect_file(Arena *arena, const FileRequest *request, json_t **answer, Error *error);

#endif
