/* Says what each function of a file uses, whatever kind of file it is. Reports live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_FILE_H
#define TEXPROBE_JOBS_INSPECT_FILE_H

#include "jobs/inspect/report.h"
#include "jobs/inspect/request.h"

/* IR and PTX need no other program. */
bool inspect_file(Arena *arena, const FileRequest *request, FileReport *report, Error *error);

#endif
