/* Nearly all of clang's time on a small file goes on the toolkit's headers, which it includes by itself. This
 * keeps them in the cache, precompiled. */
#ifndef TEXPROBE_JOBS_INSPECT_PRECOMPILED_H
#define TEXPROBE_JOBS_INSPECT_PRECOMPILED_H

#include "toolchain/clang.h"

/* `command` is clang with all its flags, and no action or input; `user_flags` are those of them that the user
 * gave. `path`, which lives in the arena, is NULL if there is no header to use. That is no failure: only a
 * clang that is unfit, crashes or hangs is. */
bool precompiled_header(Arena *arena, Toolchain *toolchain, Strings command, Strings user_flags,
                        const char **path, Error *error);

#endif
