/* Compares the wrappers, as nvcc compiles their header, with nvcc's own builtins, with the users' sources
 * and with the catalog.
 * Everything lives in the arena, except where a function says otherwise. */
#ifndef TEXPROBE_JOBS_VERIFY_VERIFY_H
#define TEXPROBE_JOBS_VERIFY_VERIFY_H

#include "jobs/verify/report.h"

/* Returns false only if the check cannot be made. */
bool verify(Arena *arena, Toolchain *toolchain, const Request *request, Report *report, Error *error);

#endif
