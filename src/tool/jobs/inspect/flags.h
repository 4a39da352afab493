/* People have their flags in nvcc's spelling, or in clang's, and a file may go to either compiler. This reads
 * both spellings, and says what to give each. Strings live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_FLAGS_H
#define TEXPROBE_JOBS_INSPECT_FLAGS_H

#include "toolchain/nvcc.h"

typedef struct {
    Strings by[COMPILER_COUNT], ptxas;
    const char *arch;      /* the newest that the flags name; or NULL */
    const char *level;     /* the last -O; or NULL */
    const char *nvcc_only; /* the first flag that changes the code in a way that clang cannot; or NULL */
    bool has_lines;        /* nvcc will write line information */
    unsigned open_files;   /* how many files of flags are being read, one within another */
} Flags;

/* Adds `words` to `flags`. Relative paths in them start at `directory`, unless that is NULL. A flag that this
 * does not know goes to both compilers as it is. */
bool flags_add(Arena *arena, Strings words, const char *directory, Flags *flags, Error *error);
/* The words of a command line, with a shell's quotes and backslashes but none of its expansions. */
Strings split_command(Arena *arena, const char *line);

#endif
