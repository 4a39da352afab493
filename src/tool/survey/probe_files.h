/* Adds the functions of a user's probe files to a catalog. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_PROBE_FILES_H
#define TEXPROBE_SURVEY_PROBE_FILES_H

#include "catalog/catalog.h"
#include "toolchain/clang.h"

/* A wrapper that does not do what its source does. */
typedef struct {
    const char *wrapper, *arch;
    const char *reason; /* ends a sentence that starts "cannot wrap f:" */
} Objection;

typedef struct {
    LIST(Objection) objections;
    bool is_partial; /* some wrappers could not be checked, which the user has been told */
} Review;

/* Holds every wrapper of `catalog` against its function in `paths`. Returns false only if it cannot. */
typedef bool Reviewer(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Strings paths,
                      Review *review, Error *error);

typedef struct {
    Strings paths;
    Reviewer *reviewer; /* may be NULL */
    bool keeps_going;   /* a function that cannot be wrapped is listed as unlowered, and is no error */
} ProbeFiles;

/* If any function cannot be wrapped, it prints why for each of them, and fails. A function that can be
 * wrapped for some of its GPUs only is listed as unlowered for the others. */
bool probe_files_add(Arena *arena, Toolchain *toolchain, ProbeFiles files, Catalog *catalog, Error *error);

#endif
