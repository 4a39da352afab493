/* Takes the probes of many device functions through a compiler together, since its start costs as much as a
 * hundred of them. A function that is refused gets the compiler's reason, and the rest go on. Results live in
 * the arena. */
#ifndef TEXPROBE_SURVEY_DEVICE_BUILD_H
#define TEXPROBE_SURVEY_DEVICE_BUILD_H

#include "survey/device/probes.h"
#include "toolchain/nvcc.h"

/* Some functions, through one compiler for one GPU. */
typedef struct {
    Compiler compiler;
    const char *arch;
    DeviceFunctions functions;
    bool for_audit; /* adds the sequences, and has clang go straight to PTX as it would for a user */

    Strings failures; /* for each function, why it has no code that assembles; or NULL */
    const char *ir;   /* clang's, optimised, before libdevice is linked; NULL for an audit */
    const char *ptx;
} ProbeBuild;

typedef LIST(ProbeBuild) ProbeBuilds;

/* Fills in the results of each build, from the cache where it can. `headers` are the files that they depend
 * on. */
bool builds_run(Arena *arena, Toolchain *toolchain, Strings headers, ProbeBuilds builds, Error *error);
/* The name, in the IR and the PTX, of a probe of the function with that index. */
const char *build_symbol(Arena *arena, size_t index, ProbeKind kind);

#endif
