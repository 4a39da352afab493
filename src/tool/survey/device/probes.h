/* The source that makes a compiler lower a device function. Strings live in the arena. */
#ifndef TEXPROBE_SURVEY_DEVICE_PROBES_H
#define TEXPROBE_SURVEY_DEVICE_PROBES_H

#include "survey/device/declarations.h"

typedef enum {
    /* Has the function's own signature, and passes its arguments on. */
    PROBE_CALL,
    /* What a compiler may do to a call shows only among other code: it may merge two calls, or move a load
     * across one. This probe has the same parameters, then `results` and `watched`, which may point to what
     * an argument points to. It calls twice, changes *watched, and calls again. */
    PROBE_SEQUENCE,
    PROBE_KIND_COUNT,
} ProbeKind;

/* A function of floating-point values alone has nothing to show in a sequence. */
bool has_sequence(const DeviceFunction *function);
/* The #include lines that the functions need. */
const char *probe_includes(Arena *arena, DeviceFunctions functions);
/* A device function named `symbol`, on one line. */
const char *probe_text(Arena *arena, const DeviceFunction *function, ProbeKind kind, const char *symbol);

#endif
