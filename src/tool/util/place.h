/* Places in users' files, and errors that point at one. */
#ifndef TEXPROBE_UTIL_PLACE_H
#define TEXPROBE_UTIL_PLACE_H

#include "util/error.h"

/* Lines and columns start at 1. */
typedef struct {
    const char *file;
    unsigned line, column;
} Place;

/* Puts the place before the message, and that line of the file, with a caret, after it. */
void error_point_at(Error *error, Place place);

#define fail_at(error, place, ...) (error_set(error, __VA_ARGS__), error_point_at(error, place), false)

#endif
