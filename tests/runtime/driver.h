/* The driver API for tests. It is looked up when used, so that they start, and skip, on a machine with no
 * driver. */
#ifndef TEXPROBE_TESTS_RUNTIME_DRIVER_H
#define TEXPROBE_TESTS_RUNTIME_DRIVER_H

#include "harness.h"

#include <cuda.h>

void *driver_function(const char *name);

/* cuda.h adds a version to some names, and passing one on lets it. */
#define DRIVER_FUNCTION(name) ((__typeof__(&(name)))driver_function(#name))
#define DRIVER(name, ...) EXPECT_THAT(DRIVER_FUNCTION(name)(__VA_ARGS__) == CUDA_SUCCESS, "%s failed", #name)

/* A second context on device 0, which is then current, above the one that was. */
CUcontext push_new_context(void);

CUcontext current_context(void);

#endif
