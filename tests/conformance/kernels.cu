// Compiles the generated cases for the GPU.
#include "kernels.cuh"

#define MAKES_ROUTE_BUILTIN(...) __VA_ARGS__

#include "conformance.cuh"
