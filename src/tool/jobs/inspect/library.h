/* Tells the headers of the toolkit, the compiler, the system and texprobe from a user's own. */
#ifndef TEXPROBE_JOBS_INSPECT_LIBRARY_H
#define TEXPROBE_JOBS_INSPECT_LIBRARY_H

#include "util/text.h"

/* Whether `path`, a file or a folder, is in such a library. */
bool is_in_library(Arena *arena, const char *path);

#endif
