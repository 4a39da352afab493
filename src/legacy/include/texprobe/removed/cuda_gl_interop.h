/* The toolkit's header, then texprobe/legacy.h. See cuda_runtime.h in this folder. */
#pragma GCC system_header

#if !defined(TEXPROBE_LEGACY) || defined(__CUDACC__) || defined(__CUDA__)
#include_next <cuda_gl_interop.h>
#else
#include "../legacy/properties.h"

#include_next <cuda_gl_interop.h>

#include "../legacy.h"
#endif
