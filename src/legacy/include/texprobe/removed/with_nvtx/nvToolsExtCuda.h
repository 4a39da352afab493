/* Stands in for the header that CUDA 13 removed. NVTX 3 has the same calls, and needs no library. */
#pragma GCC system_header
#if __has_include_next(<nvToolsExtCuda.h>)
#include_next <nvToolsExtCuda.h>
#else
#include <nvtx3/nvToolsExtCuda.h>
#endif
