/* The calling thread's message. A process may hold several copies of this file, because each library with
 * texture references links one, and the dynamic linker then picks one for all. So the rest of libtexprobe
 * reaches the message only through these two functions, which this file keeps from being inlined. */
#include "error.h"

#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];

const char *tp_last_error(void) {
    return last_error;
}

void tp_set_last_error(const char *message) {
    size_t length = message ? strnlen(message, sizeof last_error - 1) : 0;
    if (length) memmove(last_error, message, length); /* it may be a part of last_error */
    last_error[length] = '\0';
}
