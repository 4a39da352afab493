/* Works out the condition of an #if as far as the toolkit's version settles it. Code that a project has
 * already fenced off from this toolkit is no obstacle. Every other macro could have any value. */
#ifndef TEXPROBE_DOCTOR_CONDITION_H
#define TEXPROBE_DOCTOR_CONDITION_H

#include "jobs/doctor/tokens.h"

typedef struct {
    int major, minor;
} Version;

typedef struct {
    bool is_known, is_true;
    bool tests_version;
} Condition;

/* `lexer` is in a directive, just after `if` or `elif`. */
Condition read_condition(Lexer lexer, Version toolkit);

#endif
