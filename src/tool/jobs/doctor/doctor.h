/* Checks each part of the toolchain, and the parts together, going on after a failure. Findings live in the
 * arena. */
#ifndef TEXPROBE_JOBS_DOCTOR_DOCTOR_H
#define TEXPROBE_JOBS_DOCTOR_DOCTOR_H

#include "toolchain/clang.h"

typedef enum {
    HEALTH_OK,
    HEALTH_NOTE, /* worth knowing, and no fault */
    HEALTH_PROBLEM,
} Health;

typedef struct {
    const char *subject;
    Health health;
    const char *text; /* may have several lines */
    const char *fix;  /* a shell command for a person to run; every problem has one */
} Finding;

typedef LIST(Finding) Findings;

Findings doctor_examine(Arena *arena, const Settings *settings);

#endif
