# Enables CUDA. Kernels carry PTX for the oldest GPU that every supported toolkit knows, so that one build runs
# on all of them; set CMAKE_CUDA_ARCHITECTURES to compile ahead of time for yours.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND)
  message(FATAL_ERROR "texprobe's libraries need a CUDA toolkit with nvcc and libcudart.so. `./run build` installs "
                      "one; or set CUDAToolkit_ROOT; or pass -DTEXPROBE_RUNTIME=OFF to build without them.")
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
enable_language(CXX)
enable_language(CUDA)
# CMake cuts the toolkit's library folder at a space in this list, and has it whole in the other.
list(PREPEND CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
list(REMOVE_DUPLICATES CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)
