cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C CUDA)

find_package(texprobe REQUIRED COMPONENTS tool)
texprobe_generate(wrappers PROBES mine.cu)

add_library(kernel OBJECT kernel.cu)
target_link_libraries(kernel PRIVATE wrappers)
set_target_properties(kernel PROPERTIES CUDA_PTX_COMPILATION ON)
