/* Reports on an LLVM module: a user's, or the one that clang made of their source. Results live in the arena.
 */
#ifndef TEXPROBE_JOBS_INSPECT_MODULE_H
#define TEXPROBE_JOBS_INSPECT_MODULE_H

#include "jobs/inspect/input.h"
#include "jobs/inspect/optimise.h"

typedef struct {
    const char *path;
    InputKind kind; /* of the file at `path` */
    Text ir;
    Optimisation optimisation; /* for a user's IR only `arch`, and that only if it was given */
} ModuleRequest;

/* `ptx` is what the back end makes of it; NULL if it is for another target, or the back end refuses it. */
bool inspect_module(Arena *arena, const ModuleRequest *request, FileReport *report, const char **ptx,
                    Error *error);

#endif
