/* PyCUDA's header, which leaves out its helpers for references unless the compiler is older than CUDA 12. */
#pragma GCC system_header
#include <pycuda-complex.hpp>

#pragma push_macro("__CUDACC_VER_MAJOR__")
#ifdef TP_LEGACY
#undef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 11
#endif
#include_next <pycuda-helpers.hpp>
#pragma pop_macro("__CUDACC_VER_MAJOR__")
