/* Stands in for the header that CUDA 13 removed. What it declared now comes from texprobe/legacy.h. */
#pragma GCC system_header
#if __has_include_next(<cuda_texture_types.h>)
#include_next <cuda_texture_types.h>
#endif
