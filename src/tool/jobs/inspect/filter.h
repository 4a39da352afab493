/* Cuts a long report down. */
#ifndef TEXPROBE_JOBS_INSPECT_FILTER_H
#define TEXPROBE_JOBS_INSPECT_FILTER_H

#include "jobs/inspect/report.h"

/* Keeps the functions whose name or symbol matches the pattern, and their warnings. */
void report_keep_functions(Arena *arena, FileReport *report, const char *pattern);
/* Keeps the texture and surface instructions, and the functions that have any. */
void report_keep_textures(FileReport *report);

#endif
