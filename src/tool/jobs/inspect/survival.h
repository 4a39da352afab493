/* Finds the fetches that are written and do not reach the PTX. Each becomes a warning. */
#ifndef TEXPROBE_JOBS_INSPECT_SURVIVAL_H
#define TEXPROBE_JOBS_INSPECT_SURVIVAL_H

#include "jobs/inspect/uses.h"

typedef struct {
    LLVMValueRef owner;
    const char *function; /* its demangled name */
    Use use;
} Fetch;

typedef LIST(Fetch) Fetches;

/* They live in the arena. */
Fetches find_fetches(Arena *arena, LLVMModuleRef module);

/* Compares what find_fetches gave before the optimiser ran with what the module has now. */
void warn_of_optimised_away(Arena *arena, Fetches written, LLVMModuleRef module, Warnings *warnings);
/* Asks the back end, which drops an asm whose result is unused though the optimiser keeps it. The module is
 * of no use afterwards. */
bool warn_of_dropped(Arena *arena, LLVMModuleRef module, const char *arch, Warnings *warnings, Error *error);
/* The back end also merges fetches that are alike. Lowers the function's counts to those of its PTX, and
 * warns. */
void count_merged_fetches(Arena *arena, FunctionReport *function, Warnings *warnings);

#endif
