cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C)

include(FetchContent)
FetchContent_Declare(texprobe GIT_REPOSITORY "${TEXPROBE_URL}" GIT_TAG main)
FetchContent_MakeAvailable(texprobe)

# The headers need no toolkit: clang compiles them as plain C.
add_custom_target(kernel
  COMMAND "${CLANG}" --target=nvptx64-nvidia-cuda -march=sm_75 -O2 -S -o kernel.ptx -x c -D__global__=
          "-I$<JOIN:$<TARGET_PROPERTY:texprobe::device,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
          "${PROJECT_SOURCE_DIR}/../kernel.cu"
  COMMAND_EXPAND_LISTS VERBATIM)

if(TARGET texprobe::runtime)
  add_executable(check EXCLUDE_FROM_ALL ../check.c)
  target_link_libraries(check PRIVATE texprobe::runtime)
  add_executable(check_static EXCLUDE_FROM_ALL ../check.c)
  target_link_libraries(check_static PRIVATE texprobe::runtime_static)
endif()
