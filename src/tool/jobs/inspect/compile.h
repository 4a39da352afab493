/* Compiles a user's CUDA file to bitcode that has line tables and that no pass has touched, so that it still
 * holds all that was written. */
#ifndef TEXPROBE_JOBS_INSPECT_COMPILE_H
#define TEXPROBE_JOBS_INSPECT_COMPILE_H

#include "toolchain/clang.h"

/* `source` is what was read from `path`, which may be a pipe. `level` is like "-O2". The bitcode lives in the
 * arena. A compile error leaves clang's diagnostics in `error`. */
bool compile_source(Arena *arena, Toolchain *toolchain, const char *path, Text source, const char *level,
                    Strings flags, Text *bitcode, Error *error);

#endif
