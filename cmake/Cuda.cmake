# Enables CUDA. Kernels carry PTX for the oldest GPU that every supported toolkit knows, so that one build runs
# on all of them; set CMAKE_CUDA_ARCHITECTURES to compile ahead of time for yours.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
find_package(CUDAToolkit REQUIRED)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
enable_language(CXX)
enable_language(CUDA)
