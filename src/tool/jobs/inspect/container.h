/* What the first bytes of an ELF file, an archive or a fatbin tell, without NVIDIA's programs. */
#ifndef TEXPROBE_JOBS_INSPECT_CONTAINER_H
#define TEXPROBE_JOBS_INSPECT_CONTAINER_H

#include "util/error.h"

/* Fails, with the cause, if the file is truncated or has no device code. */
bool check_binary(const char *path, Text contents, Error *error);
/* Returns false, with the message for a file that has no device code. */
bool refuse_host_only(const char *path, Error *error);

#endif
