/* Failures: the calling thread's message, and returning early. */
#ifndef TEXPROBE_RUNTIME_ERROR_H
#define TEXPROBE_RUNTIME_ERROR_H

#include <texprobe/runtime.h>

enum { MESSAGE_BYTES = 1024 };

/* Returns from the calling function unless `call` gives TP_OK. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        tp_status tried = (call);                                                                            \
        if (tried != TP_OK) return tried;                                                                    \
    } while (0)

/* Sets the message, and gives `status`. A macro, so that static analysis sees which status that is. */
#define FAIL(status, ...) (tp_format_error(__VA_ARGS__), (status))
#define INVALID(...) FAIL(TP_ERROR_INVALID, __VA_ARGS__)
#define OUT_OF_HOST_MEMORY() FAIL(TP_ERROR_OUT_OF_MEMORY, "the host is out of memory.")

__attribute__((format(printf, 1, 2))) void tp_format_error(const char *format, ...);

/* Every public function returns through this, which puts its name before the message of a failure. */
tp_status tp_report(const char *function, tp_status status);

#endif
