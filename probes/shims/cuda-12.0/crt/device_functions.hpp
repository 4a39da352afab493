// In CUDA 12.0 this header's asm for sm_90 has percent signs that clang refuses, which stops every file. So
// clang gets the bodies that those functions have for older GPUs.
#if __CUDA_ARCH__ >= 900
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 890
#include_next <crt/device_functions.hpp>
#pragma pop_macro("__CUDA_ARCH__")
#else
#include_next <crt/device_functions.hpp>
#endif
