/* A temporary directory that does not outlive texprobe. While it is open it is also TMPDIR, so that the files
 * which nvcc leaves when it is stopped go with it. */
#ifndef TEXPROBE_TOOLCHAIN_SCRATCH_H
#define TEXPROBE_TOOLCHAIN_SCRATCH_H

#include "util/error.h"

#include <sys/types.h>

typedef struct {
    const char *path;       /* in the arena */
    const char *old_tmpdir; /* NULL if it was not set */
    int lock, lifeline;
    pid_t janitor;
} Scratch;

/* Call scratch_close only if it succeeds. */
bool scratch_open(Arena *arena, Scratch *scratch, Error *error);
void scratch_close(Scratch *scratch);

#endif
