// Compiles the generated cases with no CUDA compiler: each kernel becomes a function that makes one call.
#include <texprobe/host.h>

#include "kernels.cuh"

#define MAKES_ROUTE_BUILTIN(...)
#undef PTX_VERSION
#define PTX_VERSION 1000

// NOLINTBEGIN(bugprone-reserved-identifier): the cases are written with CUDA's names
#undef __global__
#define __global__ static
#define __CUDA_ARCH__ 100000
// NOLINTEND(bugprone-reserved-identifier)

static const struct {
    int x;
} only_thread = {0};
#define threadIdx only_thread

#include "conformance.cuh"
