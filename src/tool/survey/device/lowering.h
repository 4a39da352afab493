/* What device functions come to, through clang and through nvcc. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_DEVICE_LOWERING_H
#define TEXPROBE_SURVEY_DEVICE_LOWERING_H

#include "ptx/reader.h"
#include "survey/device/build.h"
#include "survey/device/operations.h"

/* One compiler's code for one function. */
typedef struct {
    const char *failure; /* why there is none; the rest is then zeros */
    const ProbeBuild *build;
    const PtxModule *module;
    const PtxFunction *probes[PROBE_KIND_COUNT]; /* the sequence may be NULL */
} Compiled;

typedef struct {
    const DeviceFunction *function;
    const char *arch;
    Compiled by[COMPILER_COUNT];
    Operations operations; /* of clang's IR */
    /* From lower_with_min_arch: the oldest GPU for which nvcc compiles and assembles it, or NULL if there is
     * none; and whether the toolkit knows no older one. */
    const char *min_arch;
    bool runs_anywhere;
} Lowering;

typedef LIST(Lowering) Lowerings;

typedef enum {
    LOWER_PLAIN,
    LOWER_CLANG_ONLY, /* the other compiler then has a failure */
    LOWER_NVCC_ONLY,
    LOWER_SEQUENCES,
} LoweringMode;

/* A toolkit, ready to be asked. */
typedef struct {
    Toolchain toolchain;
    Declarations declarations;
} DeviceLibrary;

bool device_library_open(Arena *arena, const Settings *settings, DeviceLibrary *library, Error *error);
/* By name, as matches_pattern does. NULL matches all. */
bool device_function_matches(const DeviceFunction *function, const char *pattern);
/* Those that match and are not left out. */
DeviceFunctions device_functions_matching(Arena *arena, const DeviceLibrary *library, const char *pattern);
/* The names of all that are not left out, without their namespaces, one for each overload. */
Strings device_function_names(Arena *arena, const DeviceLibrary *library);
/* Gives a Lowering for each function, in their order. */
bool lower_functions(Arena *arena, DeviceLibrary *library, DeviceFunctions functions, LoweringMode mode,
                     Lowerings *lowerings, Error *error);
/* The same for `wanted`, with the oldest GPU of each. One that needs a newer GPU than the toolchain's is
 * lowered for that. They are compiled as a part of `batch`, so that the cache then serves the rest of it. */
bool lower_with_min_arch(Arena *arena, DeviceLibrary *library, DeviceFunctions batch, DeviceFunctions wanted,
                         Lowerings *lowerings, Error *error);

bool has_answer(const Lowering *lowering);
/* The opcodes of a call, each once, without those that only pass its arguments and its result. Where there
 * are others, moves and branches are left out too. */
Strings compiled_opcodes(Arena *arena, const Compiled *compiled);
/* The call's instructions and labels, with the probe's own name taken out of its parameters. */
Strings compiled_lines(Arena *arena, const Compiled *compiled);

#endif
