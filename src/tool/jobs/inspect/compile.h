/* Compiles a user's CUDA file. Results live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_COMPILE_H
#define TEXPROBE_JOBS_INSPECT_COMPILE_H

#include "jobs/inspect/flags.h"

typedef struct {
    const char *path;
    Text text;         /* what was read from `path`, which may be a pipe */
    const char *level; /* "-O2", for clang */
    Flags flags;
    const char *preamble; /* for clang to read between the toolkit's headers and the file; or NULL */
} SourceFile;

typedef enum {
    COMPILE_DONE,
    COMPILE_REFUSED, /* the Error has the compiler's diagnostics */
    COMPILE_FAILED,  /* the compiler could not be run */
} CompileStatus;

/* To bitcode that has line tables and that no pass has touched, so that it still holds all that was written.
 * `own_files` are those that it read, but for the headers of the toolkit, the system and texprobe. */
CompileStatus source_to_bitcode(Arena *arena, Toolchain *toolchain, const SourceFile *source, Text *bitcode,
                                Strings *own_files, Error *error);
/* To PTX twice, side by side: as it is, and with line information, which can change the code. If `with_lines`
 * is NULL, to a cubin instead. */
CompileStatus source_through_nvcc(Arena *arena, const Toolchain *toolchain, const SourceFile *source,
                                  Text *code, Text *with_lines, Error *error);
/* The macros that nvcc defines for the file's device code, as #define lines. */
bool nvcc_macros(Arena *arena, const Toolchain *toolchain, const SourceFile *source, const char **definitions,
                 Error *error);

#endif
