#include "util/error.h"

#include <stdio.h>
#include <string.h>

void error_set(Error *error, const char *format, ...) {
    Error next;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    memcpy(error->message, next.message, strlen(next.message) + 1);
}
