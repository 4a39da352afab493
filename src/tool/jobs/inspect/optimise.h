/* Takes clang's untouched IR through the optimiser as clang would, with one difference: the code of headers
 * that are not the user's is always inlined, so that what it does counts as its caller's. */
#ifndef TEXPROBE_JOBS_INSPECT_OPTIMISE_H
#define TEXPROBE_JOBS_INSPECT_OPTIMISE_H

#include "jobs/inspect/report.h"
#include "toolchain/llvm/module.h"

typedef struct {
    const char *arch;
    const char *level;     /* "-O2" */
    const char *libdevice; /* NULL if the toolkit has none */
    Strings own_files;     /* the user's, as against the libraries' */
} Optimisation;

/* Adds to the report each kernel and each function of the user's, and a warning for each
 * fetch that the optimiser removes. LLVM may end the process: call it in run_isolated. */
bool optimise_and_describe(Arena *arena, LLVMModuleRef module, const Optimisation *optimisation,
                           FileReport *report, Error *error);

#endif
