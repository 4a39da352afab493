cmake_minimum_required(VERSION 3.24)
project(texprobe VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Inline-PTX wrappers and a runtime for CUDA textures and surfaces")

# A project that takes texprobe in for its headers may have no nvcc.
set(runtime_default ON)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED TEXPROBE_RUNTIME)
  find_package(CUDAToolkit QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    message(STATUS "texprobe: found no nvcc, so there is only texprobe::device. TEXPROBE_RUNTIME adds the rest.")
    set(runtime_default OFF)
  endif()
endif()

option(TEXPROBE_TOOL "Build the texprobe program (needs clang, LLVM and Jansson)" ${PROJECT_IS_TOP_LEVEL})
option(TEXPROBE_RUNTIME "Build libtexprobe (needs nvcc)" ${runtime_default})
include(CMakeDependentOption)
cmake_dependent_option(TEXPROBE_LEGACY "Build what restores texture references" ON TEXPROBE_RUNTIME OFF)
cmake_dependent_option(TEXPROBE_BENCH "Build texprobe-bench" ${PROJECT_IS_TOP_LEVEL} TEXPROBE_RUNTIME OFF)
option(TEXPROBE_PYTHON "Build the Python package, in bindings/python of the build folder" ${PROJECT_IS_TOP_LEVEL})
option(TEXPROBE_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(TEXPROBE_INSTALL "Add the rules for `cmake --install` and CPack" ${PROJECT_IS_TOP_LEVEL})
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
include(cmake/TexprobeGenerate.cmake)

add_library(texprobe_device INTERFACE)
add_library(texprobe::device ALIAS texprobe_device)
set_target_properties(texprobe_device PROPERTIES EXPORT_NAME device)
target_include_directories(texprobe_device INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/runtime/include> # for filter.h, which needs no library
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(TEXPROBE_TOOL)
  enable_language(CXX)
  set_property(GLOBAL PROPERTY TEXPROBE_PROBES_DIR "${PROJECT_SOURCE_DIR}/probes")
endif()
if(TEXPROBE_RUNTIME)
  include(cmake/Cuda.cmake)
endif()
if(TEXPROBE_INSTALL)
  include(cmake/Install.cmake)
endif()
texprobe_add_products(runtime legacy python bench tool)
if(TEXPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
