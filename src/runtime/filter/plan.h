/* Turns what a caller asks into a WarpJob, and runs it the fastest way that its arrays allow. */
#ifndef TEXPROBE_RUNTIME_FILTER_PLAN_H
#define TEXPROBE_RUNTIME_FILTER_PLAN_H

#include "arrays.h"

typedef struct Warp {
    WarpJob job;
    Arrays arrays;
    int image_extent[INDICES];
} Warp;

tp_status tp_plan_filter(WarpJob *job, tp_interpolation interpolation);

/* For a job that has its filter and convention. `size` includes the margins. */
void tp_plan_axis(WarpJob *job, int index, int size, int margin, tp_edge edge, tp_units units);

/* Whether tile.cuh can take the job, given a reader. */
bool tp_can_tile(const WarpJob *job, bool backward);

/* For a job on arrays: chooses its kernels, and plain loads for their reader. */
void tp_plan_way(Warp *warp, bool backward);

/* Checks the gradients, which the job has, with their strides. */
tp_status tp_plan_gradients(Warp *warp, const tp_gradients *gradients);

/* Queues a job that has its reader. `gradients` is NULL for the forward pass. */
tp_status tp_queue_job(Warp *warp, const tp_gradients *gradients, tp_stream stream);

#endif
