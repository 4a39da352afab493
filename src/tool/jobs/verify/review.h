/* The check that `generate --probe` makes before it writes anything. */
#ifndef TEXPROBE_JOBS_VERIFY_REVIEW_H
#define TEXPROBE_JOBS_VERIFY_REVIEW_H

#include "survey/probe_files.h"

/* Verifies each body of each wrapper for one GPU that has it: the toolchain's, or else the oldest. It warns
 * of those that it cannot. */
Reviewer review_with_nvcc;

#endif
