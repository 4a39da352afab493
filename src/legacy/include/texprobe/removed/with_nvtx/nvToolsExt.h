/* Stands in for the header that CUDA 13 removed. NVTX 3 has the same calls, and needs no library. */
#pragma GCC system_header
#if __has_include_next(<nvToolsExt.h>)
#include_next <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
