/* Runs a trial through libtexprobe's public functions, with or without on_cpu. */
#ifndef TEXPROBE_COMPARE_ANSWER_H
#define TEXPROBE_COMPARE_ANSWER_H

#include "trial.h"

/* Fills an answer for each call. A store returns nothing, so what the surface holds after the last is folded
 * into the answers. After a failure, tp_last_error says why. */
tp_status answer_trial(const Trial *trial, bool on_cpu, Answer *answers);

#endif
