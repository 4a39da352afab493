cmake_minimum_required(VERSION 3.24)
project(texprobe VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Inline-PTX wrappers and a runtime for CUDA textures and surfaces")

option(TEXPROBE_TOOL "Build the texprobe program (needs clang, LLVM and Jansson)" ${PROJECT_IS_TOP_LEVEL})
option(TEXPROBE_RUNTIME "Build libtexprobe and the texture-reference library (needs nvcc)" ON)
option(TEXPROBE_TESTS "Build the tests, the examples and texprobe-bench" ${PROJECT_IS_TOP_LEVEL})
option(TEXPROBE_WERROR "Treat compiler warnings as errors" OFF)
option(TEXPROBE_SANITIZE "Build C code with ASan and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)

add_library(texprobe_device INTERFACE)
add_library(texprobe::device ALIAS texprobe_device)
set_target_properties(texprobe_device PROPERTIES EXPORT_NAME device)
target_include_directories(texprobe_device INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(TEXPROBE_TOOL)
  texprobe_add_folders(src)
endif()
if(TEXPROBE_RUNTIME)
  include(cmake/Cuda.cmake)
  texprobe_add_folders(src/runtime src/legacy)
  if(TEXPROBE_TESTS)
    texprobe_add_folders(src/bench)
  endif()
endif()
if(TEXPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
