/* Runs other programs, several at a time. They get an argv, never a shell line, and neither they nor their
 * own children outlive texprobe, however it ends. */
#ifndef TEXPROBE_TOOLCHAIN_PROCESS_H
#define TEXPROBE_TOOLCHAIN_PROCESS_H

#include "util/error.h"

/* Job.input as a file. Given "-" instead, clang would look for includes in the working directory. */
#define JOB_INPUT_PATH "/dev/fd/0"
/* What a program writes to this path arrives in Job.side. */
#define JOB_SIDE_PATH "/dev/fd/3"

typedef struct {
    Strings argv;   /* the first is a path */
    Text input;     /* the program's stdin */
    bool may_crash; /* only its words count */

    int status; /* its exit status; the rest of the results live in the arena */
    Text output, errors, side;
} Job;

/* Returns false if a program cannot start, is killed by a signal or runs out of time. An exit status other
 * than zero is the caller's to judge. `activity`, unless NULL, is shown as progress. */
bool run_jobs(Arena *arena, Job *jobs, size_t count, size_t at_once, const char *activity, Error *error);

/* How long one run may take: TEXPROBE_TIMEOUT, or else the limit. */
bool read_timeout(double *seconds, Error *error);

/* The path of the program `name` on PATH, or `name` itself if it has a slash and can be run; or NULL. */
const char *find_program(Arena *arena, const char *name);

#endif
