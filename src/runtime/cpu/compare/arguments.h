/* The arguments of a trial's calls. */
#ifndef TEXPROBE_COMPARE_ARGUMENTS_H
#define TEXPROBE_COMPARE_ARGUMENTS_H

#include "calls.h"
#include "random.h"

Call draw_call(Random *random, Operation operation, const tp_texture_desc *filled);

#endif
