/* Reads a build's compile_commands.json, as CMake, Meson and Bear write it. */
#ifndef TEXPROBE_JOBS_INSPECT_BUILD_COMMANDS_H
#define TEXPROBE_JOBS_INSPECT_BUILD_COMMANDS_H

#include "jobs/inspect/flags.h"

/* Adds the flags of the first command that compiles `path`. `build` is that file, or its folder. */
bool add_build_flags(Arena *arena, const char *build, const char *path, Flags *flags, Error *error);
/* The same, from the text of the file `database`. */
bool add_listed_flags(Arena *arena, const char *database, const char *text, const char *path, Flags *flags,
                      Error *error);

#endif
