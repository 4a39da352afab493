cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C)
if(WITH_KERNELS)
  enable_language(CUDA)
endif()

find_package(texprobe 0.1 REQUIRED)

add_executable(check ../check.c)
target_link_libraries(check PRIVATE texprobe::runtime)

if(TARGET texprobe::runtime_static)
  add_executable(check_static ../check.c)
  target_link_libraries(check_static PRIVATE texprobe::runtime_static)
endif()

if(WITH_KERNELS)
  add_library(kernel OBJECT ../kernel.cu)
  set_target_properties(kernel PROPERTIES CUDA_PTX_COMPILATION ON)
  target_link_libraries(kernel PRIVATE texprobe::device)
  add_executable(old ../old.cu)
  target_link_libraries(old PRIVATE texprobe::legacy)
endif()
