/* The arguments of a trial's calls. */
#ifndef TEXPROBE_COMPARE_ARGUMENTS_H
#define TEXPROBE_COMPARE_ARGUMENTS_H

#include "calls.h"
#include "layout.h"
#include "random.h"

/* `level` is that of the surface, if the operation has one. */
Call draw_call(Random *random, Operation operation, const tp_texture_desc *desc, size_t level);

#endif
