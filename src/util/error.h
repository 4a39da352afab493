/* A function that can fail returns false and leaves a message in the caller's Error. The message names the
 * thing, the cause and the way out; only the command line prints it. */
#ifndef TEXPROBE_UTIL_ERROR_H
#define TEXPROBE_UTIL_ERROR_H

#include "util/text.h"

typedef struct {
    char message[8192];
} Error;

/* A place in a user's file. Lines and columns start at 1. */
typedef struct {
    const char *file;
    unsigned line, column;
} Place;

/* The arguments may include the message that is already there. */
void error_set(Error *error, const char *format, ...) PRINTF(2, 3);
/* Puts the place before the message, and that line of the file, with a caret, after it. */
void error_point_at(Error *error, Place place);

#define fail(error, ...) (error_set(error, __VA_ARGS__), false)
#define fail_at(error, place, ...) (error_set(error, __VA_ARGS__), error_point_at(error, place), false)

#endif
