# Enables CUDA. The libraries carry machine code for every GPU, so that nothing is compiled at first use. Tests and
# examples carry PTX for the oldest GPU that every supported toolkit knows, which is quicker to build and runs on all
# of them too. CMAKE_CUDA_ARCHITECTURES replaces both.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)
  set(texprobe_chooses_architectures ON)
endif()
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND)
  message(FATAL_ERROR "texprobe's libraries need a CUDA toolkit with nvcc and libcudart.so. `./run build` installs "
                      "one; or set CUDAToolkit_ROOT; or pass -DTEXPROBE_RUNTIME=OFF to build without them.")
endif()
if(CUDAToolkit_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "texprobe's libraries need CUDA 12.0 or later, and ${CUDAToolkit_NVCC_EXECUTABLE} is "
                      "${CUDAToolkit_VERSION}. `./run build` installs a newer one; or set CUDAToolkit_ROOT; or pass "
                      "-DTEXPROBE_RUNTIME=OFF to build without them.")
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
enable_language(CXX)
enable_language(CUDA)
# CMake cuts the toolkit's library folder at a space in this list, and has it whole in the other.
list(PREPEND CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
list(REMOVE_DUPLICATES CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)

# Machine code runs on later GPUs of its own major architecture, so the first of each is enough. nvcc's `all-major`
# would compile the source once for each. Here all are assembled from one PTX, which is also kept for future GPUs.
# Only what is older than sm_60 gets a PTX of its own, because that lacks the fetches for sparse arrays.
function(texprobe_for_every_gpu target)
  if(NOT texprobe_chooses_architectures)
    return()
  endif()
  execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(SORT known COMPARE NATURAL)
  set(options -Xfatbin=-compress-all -Wno-deprecated-gpu-targets)
  set(ptx 0)
  set(last_major 0)
  foreach(number IN LISTS known)
    math(EXPR major "${number} / 10")
    if(major GREATER last_major)
      if(ptx LESS 60)
        set(ptx ${number})
      endif()
      list(APPEND options "--generate-code=arch=compute_${ptx},code=sm_${number}")
    endif()
    set(last_major ${major})
  endforeach()
  list(APPEND options "--generate-code=arch=compute_${ptx},code=compute_${ptx}")
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
endfunction()
