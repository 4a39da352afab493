/* Reads what ptxas says of a module. Results live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_PTXAS_H
#define TEXPROBE_TOOLCHAIN_PTXAS_H

#include "toolchain/process.h"

typedef struct {
    size_t line;
    const char *words;
    bool is_fatal; /* ptxas has not read the rest */
} PtxasError;

typedef LIST(PtxasError) PtxasErrors;

/* The errors of a finished job that point at a line. Warnings are left out. */
PtxasErrors ptxas_errors(Arena *arena, const Job *job);

/* The newest PTX that the ptxas at `path` reads: 81 for 8.1. */
bool ptxas_version(Arena *arena, const char *path, int *version, Error *error);

#endif
