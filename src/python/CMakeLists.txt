# The parts of the wheel that are not under texprobe/. pyproject.toml builds this folder as a project of its own.
cmake_minimum_required(VERSION 3.24)
project(texprobe_python LANGUAGES NONE)
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")

install(DIRECTORY "${root}/generated/bindings/python/texprobe_device/" DESTINATION texprobe/device
        COMPONENT python FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${root}/generated/include" "${root}/src/runtime/include" DESTINATION texprobe COMPONENT python)

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
set(has_nvcc OFF)
if(CMAKE_CUDA_COMPILER)
  set(has_nvcc ON)
endif()
option(TEXPROBE_RUNTIME "Build libtexprobe into the wheel (needs nvcc)" ${has_nvcc})
if(NOT TEXPROBE_RUNTIME)
  message(WARNING "This wheel has no libtexprobe, which only Texture needs. With nvcc on PATH it is built too.")
  return()
endif()

add_subdirectory("${root}" texprobe EXCLUDE_FROM_ALL)
set_target_properties(texprobe_runtime PROPERTIES EXCLUDE_FROM_ALL OFF)
# One file under its SONAME, because a wheel cannot hold a link.
install(PROGRAMS $<TARGET_FILE:texprobe_runtime> DESTINATION texprobe COMPONENT python
        RENAME $<TARGET_SONAME_FILE_NAME:texprobe_runtime>)
