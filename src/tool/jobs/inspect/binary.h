/* Reads cubins, fatbins, objects, libraries and programs, through NVIDIA's cuobjdump. Results live in the
 * arena. */
#ifndef TEXPROBE_JOBS_INSPECT_BINARY_H
#define TEXPROBE_JOBS_INSPECT_BINARY_H

#include "jobs/inspect/input.h"
#include "jobs/inspect/report.h"
#include "jobs/inspect/request.h"

/* Reports its PTX; or its machine code, if that is asked for or is all there is. */
bool inspect_binary(Arena *arena, const FileRequest *request, const Input *input, FileReport *report,
                    Error *error);
/* Replaces the report's functions with those of the cubin. */
bool report_cubin(Arena *arena, const Toolkit *toolkit, Text cubin, FileReport *report, Error *error);
/* Assembles PTX for `arch` with ptxas, and replaces the report's functions with those of the machine code. */
bool report_machine_code(Arena *arena, const Toolkit *toolkit, const char *ptx, const char *arch,
                         Strings ptxas_flags, FileReport *report, Error *error);

#endif
