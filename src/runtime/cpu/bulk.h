/* Linear fetches from a texture of one level, many at a time: what resampling an image or a volume takes. */
#ifndef TEXPROBE_RUNTIME_CPU_BULK_H
#define TEXPROBE_RUNTIME_CPU_BULK_H

#include "resource.h"

enum { RUN_POINTS = 128 };

bool tp_cpu_bulk_suits(const Resource *texture);

/* Samples `count` of the points, at most RUN_POINTS, from `first` on. The few whose values are too unusual
 * for it are left to the caller: returns whether there are any, and sets their entries of `is_left`. */
bool tp_cpu_bulk_sample(const Resource *texture, const tp_sample_desc *points, size_t first, int count,
                        int32_t is_left[RUN_POINTS]);

#endif
