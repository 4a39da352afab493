/* Takes the cases through nvcc and ptxas, or through clang. Results live in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_COMPILE_H
#define TEXPROBE_JOBS_VERIFY_COMPILE_H

#include "jobs/verify/cases.h"
#include "toolchain/clang.h"

typedef LIST(Case *) CasePointers;

/* Fills in the builds of each case. `directory` is for temporary files, and has the wrappers under include/
 * and the toolkit's headers under toolkit/.
 * A kernel that a compiler refuses gets a rejection; any other failure is an error. */
bool compile_cases(Arena *arena, const Toolchain *toolchain, const Catalog *catalog, const char *directory,
                   CasePointers cases, Error *error);

/* Sets ptx[N] to what clang makes of the builtin of case N; or to NULL if clang refuses it. */
bool compile_with_clang(Arena *arena, Toolchain *toolchain, const Catalog *catalog, CasePointers cases,
                        const char **ptx, Error *error);

#endif
