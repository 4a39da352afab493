#include "error.h"

#include <stdarg.h>
#include <stdio.h>

void tp_format_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tp_set_last_error(message);
}

tp_status tp_report(const char *function, tp_status status) {
    if (status != TP_OK) tp_format_error("%s: %s", function, tp_last_error());
    return status;
}
