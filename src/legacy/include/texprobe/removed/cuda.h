/* The toolkit's header, and cuCtxCreate with the three arguments that it had before CUDA 13. */
#pragma GCC system_header
#include_next <cuda.h>

/* A project may have a cuda.h of its own, and that may be the one just included. */
#if defined(cuCtxCreate) && CUDA_VERSION >= 13000 && !defined(cuCtxCreate_v4)
#ifdef __cplusplus
extern "C"
#endif
    CUresult CUDAAPI cuCtxCreate_v2(CUcontext *context, unsigned int flags, CUdevice device);

/* The toolkit turns cuCtxCreate into this name. The driver still has both functions. */
#define cuCtxCreate_v4(...) TP_LEGACY_FIFTH(__VA_ARGS__, cuCtxCreate_v4, cuCtxCreate_v2, , )(__VA_ARGS__)
#define TP_LEGACY_FIFTH(first, second, third, fourth, fifth, ...) fifth
#endif
