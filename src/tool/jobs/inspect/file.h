/* Says what each function of a file uses, whatever kind of file it is. Reports live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_FILE_H
#define TEXPROBE_JOBS_INSPECT_FILE_H

#include "jobs/inspect/report.h"
#include "jobs/inspect/request.h"

/* IR and PTX need no other program. */
bool inspect_file(Arena *arena, const FileRequest *request, FileReport *report, Error *error);

/* Keeps the functions whose name or symbol matches the pattern, and their warnings. */
void report_keep_functions(Arena *arena, FileReport *report, const char *pattern);
/* Keeps the texture and surface instructions, and the functions that have any. */
void report_keep_textures(FileReport *report);

#endif
