/* This folder goes before the toolkit's on the include path. With TEXPROBE_LEGACY defined, a file then gets
 * texprobe/legacy.h just where it includes CUDA's runtime, and a file that does not is left alone. nvcc
 * includes this header before anything else, which is the only way to come before the toolkit there. */
#pragma GCC system_header

#if !defined(TEXPROBE_LEGACY) || defined(__CUDA_RUNTIME_H__) || (defined(__CUDA__) && !defined(__NVCC__))
#include_next <cuda_runtime.h>
#else
#include "../legacy/properties.h"

/* The toolkit's votes go under other names, so that legacy/warp.h can define them anew. */
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 12 && !defined(__any) && !defined(__all) &&                 \
    !defined(__ballot) && !defined(any) && !defined(all) && !defined(ballot)
#define TP_LEGACY_VOTES_RENAMED
#define __any tp_toolkit_any
#define __all tp_toolkit_all
#define __ballot tp_toolkit_ballot
#define any(...) tp_toolkit_bool_any(__VA_ARGS__)
#define all(...) tp_toolkit_bool_all(__VA_ARGS__)
#define ballot(...) tp_toolkit_bool_ballot(__VA_ARGS__)
#endif

#include_next <cuda_runtime.h>

#ifdef TP_LEGACY_VOTES_RENAMED
#undef __any
#undef __all
#undef __ballot
#undef any
#undef all
#undef ballot
#endif

#include "../legacy.h"
#endif
