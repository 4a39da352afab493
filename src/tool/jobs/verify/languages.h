/* The users' wrappers as the LLVM and PTX outputs give them, ready to run. Results live in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_LANGUAGES_H
#define TEXPROBE_JOBS_VERIFY_LANGUAGES_H

#include "catalog/catalog.h"
#include "jobs/verify/run/program.h"
#include "toolchain/clang.h"
#include "util/name_set.h"

typedef enum { LANGUAGE_C, LANGUAGE_PTX, LANGUAGE_LLVM, LANGUAGE_COUNT } Language;

extern const char *const language_names[LANGUAGE_COUNT];

typedef struct {
    Program programs[LANGUAGE_COUNT]; /* with a function for each wrapper; but C has kernels instead */
    NameSet rejections;               /* for a wrapper's name, ptxas's words if it refuses such a function */
} Functions;

/* For those of the catalog's wrappers that are a user's, and that the toolchain's GPU has. */
bool functions_build(Arena *arena, const Toolchain *toolchain, const Catalog *catalog, Functions *functions,
                     Error *error);

#endif
