/* CUDA documents a gather only for arrays that have the gather flag. It works on pitched memory and on other
 * 2D arrays too, on every GPU that we know of, and each GPU is asked once to show that before we rely on
 * it. */
#ifndef TEXPROBE_RUNTIME_FILTER_GATHER_CHECK_H
#define TEXPROBE_RUNTIME_FILTER_GATHER_CHECK_H

#include "job.h"

/* For TP_SHAPE_PITCHED_2D or TP_SHAPE_2D. A context of `device` has been entered. The first call waits for a
 * small kernel, on a stream of its own. */
bool tp_gather_works(tp_shape shape, int device);

#endif
