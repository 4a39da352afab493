/* What differs between two toolkits beyond their catalogs: their headers, and their other device functions.
 * The changes live in the arena. */
#ifndef TEXPROBE_JOBS_DIFF_TOOLKITS_H
#define TEXPROBE_JOBS_DIFF_TOOLKITS_H

#include "jobs/diff/compare.h"
#include "toolchain/clang.h"

/* Fails if one of the paths is not a toolkit's, as it must be for `all`. */
bool check_toolkits(Arena *arena, Strings paths, Error *error);
/* Adds the texture and surface headers that came or went; with `all`, every header and device function that
 * did, or that changed. A catalog has neither, so if a path is a catalog's there is nothing to add. */
bool compare_toolkits(Arena *arena, const char *old_path, const char *new_path, Settings settings, bool all,
                      Changes *changes, Error *error);

#endif
