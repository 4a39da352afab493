/* A function that can fail returns false and leaves a message in the caller's Error. The message names the
 * thing, the cause and the way out; only the command line prints it. */
#ifndef TEXPROBE_UTIL_ERROR_H
#define TEXPROBE_UTIL_ERROR_H

#include "util/text.h"

typedef struct {
    char message[8192];
} Error;

/* The arguments may include the message that is already there. */
void error_set(Error *error, const char *format, ...) PRINTF(2, 3);

#define fail(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
