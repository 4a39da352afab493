/* Times the cases of texprobe-bench on the current device, and checks what each computed. */
#ifndef TEXPROBE_BENCH_MEASURE_H
#define TEXPROBE_BENCH_MEASURE_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the groups whose name contains `pattern`. The report's strings are static. Returns false, with
 * tp_last_error set, if CUDA fails or a kernel computes the wrong sum. */
bool measure(const char *pattern, int repeats, Report *report);

#ifdef __cplusplus
}
#endif

#endif
