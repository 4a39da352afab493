/* Chooses the compiler for a CUDA file. clang shows more, since its IR has the intrinsics, but nvcc is what
 * the file was written for. So the answer is clang's unless clang refuses the file, would see other code in
 * it, or cannot follow its flags. The report lives in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_SOURCE_H
#define TEXPROBE_JOBS_INSPECT_SOURCE_H

#include "jobs/inspect/report.h"
#include "jobs/inspect/request.h"

bool inspect_source(Arena *arena, const FileRequest *request, Text text, FileReport *report, Error *error);

#endif
