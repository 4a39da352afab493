# The parts of the wheel that are not under texprobe/. pyproject.toml builds this folder as a project of its own.
# The device functions and the headers need no compiler, so each part that does is left out if it cannot be built.
cmake_minimum_required(VERSION 3.24)
project(texprobe_wheel LANGUAGES NONE)
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../..")

install(DIRECTORY "${root}/generated/bindings/python/texprobe_device/" DESTINATION texprobe/device
        COMPONENT python FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${root}/generated/include" "${root}/src/runtime/include" "${root}/src/legacy/include"
        DESTINATION texprobe COMPONENT python)

include(CheckLanguage)
check_language(C)
if(NOT CMAKE_C_COMPILER)
  message(WARNING "This wheel has no Texture, because there is no C compiler.")
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
set(has_nvcc OFF)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12)
    set(has_nvcc ON)
  else()
    message(WARNING "${CMAKE_CUDA_COMPILER} is not a working nvcc of CUDA 12 or later, so it is not used.")
  endif()
endif()
option(TEXPROBE_RUNTIME "Build libtexprobe into the wheel (needs nvcc)" ${has_nvcc})
set(TEXPROBE_PYTHON ON CACHE BOOL "")
add_subdirectory("${root}" texprobe EXCLUDE_FROM_ALL)

if(TARGET texprobe_python)
  set_target_properties(texprobe_python PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(PROGRAMS $<TARGET_FILE:texprobe_python> DESTINATION texprobe COMPONENT python)
else()
  message(WARNING "This wheel has no Texture, because Python's headers are not installed.")
endif()
if(TEXPROBE_RUNTIME)
  set_target_properties(texprobe_runtime PROPERTIES EXCLUDE_FROM_ALL OFF)
  # One file under its SONAME, because a wheel cannot hold a link.
  install(PROGRAMS $<TARGET_FILE:texprobe_runtime> DESTINATION texprobe COMPONENT python
          RENAME $<TARGET_SONAME_FILE_NAME:texprobe_runtime>)
else()
  message(WARNING "This wheel has no libtexprobe, which only Texture needs. With nvcc 12 or later it is built too.")
endif()
