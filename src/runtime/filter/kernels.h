/* What this folder's .cu files offer its C files. Each call queues its kernels, and does not wait. */
#ifndef TEXPROBE_RUNTIME_FILTER_KERNELS_H
#define TEXPROBE_RUNTIME_FILTER_KERNELS_H

#include "job.h"

#include <driver_types.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t tp_launch_warp(WarpJob *job, bool backward, tp_stream stream);
cudaError_t tp_launch_exact_sum(WarpJob *job, long long elements, void *scratch, size_t scratch_bytes,
                                tp_stream stream);
cudaError_t tp_launch_spline(const SplineJob *job, tp_stream stream);

/* For gather_check.c. The memory begins with the trial's count of mistakes, and has room for its texels. */
enum { TRIAL_SIDE = 16 };
cudaError_t tp_find_trial_memory(void **address);
cudaError_t tp_launch_trial(unsigned long long texture, tp_stream stream);

#ifdef __cplusplus
}
#endif

#endif
