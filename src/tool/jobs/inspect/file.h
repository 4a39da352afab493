/* Says what each function of a .cu, .ll or .bc file uses. */
#ifndef TEXPROBE_JOBS_INSPECT_FILE_H
#define TEXPROBE_JOBS_INSPECT_FILE_H

#include "jobs/inspect/report.h"
#include "toolchain/clang.h"

typedef struct {
    const char *path;
    const char *level; /* "-O2"; NULL for the default */
    Strings flags;     /* for clang */
    Settings settings;
} FileRequest;

/* Only source needs clang and a toolkit. The report lives in the arena. */
bool inspect_file(Arena *arena, const FileRequest *request, FileReport *report, Error *error);

#endif
