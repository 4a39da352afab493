/* The arguments of a trial's calls. */
#ifndef TEXPROBE_COMPARE_ARGUMENTS_H
#define TEXPROBE_COMPARE_ARGUMENTS_H

#include "trial.h"

Call draw_call(Random *random, const Trial *trial);

#endif
