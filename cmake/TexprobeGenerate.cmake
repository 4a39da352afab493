# texprobe_generate(<target> [PROBES <file.cu>...] [OUT <dir>] [CUDA_PATH <dir>] [ARCH <sm_NN>] [CLANG <path>])
#
# Adds the interface library <target>, whose headers `texprobe generate` writes during the build. It runs again
# when the toolkit, a probe, a header of a probe or texprobe itself changes. docs/install.md has the details.

function(texprobe_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUT;CUDA_PATH;ARCH;CLANG" "PROBES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "texprobe_generate cannot use \"${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}\". "
                        "It takes PROBES, OUT, CUDA_PATH, ARCH and CLANG, each with a value.")
  endif()
  if(NOT TARGET texprobe::texprobe)
    message(FATAL_ERROR "texprobe_generate needs the texprobe program. Ask find_package for the component "
                        "`tool`, or set TEXPROBE_TOOL to ON before adding texprobe's sources.")
  endif()

  if(NOT DEFINED arg_OUT)
    set(arg_OUT "${target}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  set(options --out "${arg_OUT}")

  if(NOT DEFINED arg_CUDA_PATH AND CMAKE_CUDA_COMPILER_TOOLKIT_ROOT)
    set(arg_CUDA_PATH "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}")
  elseif(NOT DEFINED arg_CUDA_PATH AND CUDAToolkit_FOUND AND CUDAToolkit_BIN_DIR)
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH arg_CUDA_PATH)
  endif()
  if(DEFINED arg_CUDA_PATH)
    cmake_path(ABSOLUTE_PATH arg_CUDA_PATH)
    # A link such as /usr/local/cuda may come to point at a toolkit whose files are older than the output. That
    # changes the link's folder, so CMake runs again and finds a new command line.
    string(REGEX REPLACE "(.)/+$" "\\1" arg_CUDA_PATH "${arg_CUDA_PATH}")
    if(IS_SYMLINK "${arg_CUDA_PATH}")
      cmake_path(GET arg_CUDA_PATH PARENT_PATH folder)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}")
    endif()
    file(REAL_PATH "${arg_CUDA_PATH}" toolkit)
    list(APPEND options --cuda-path "${toolkit}")
  endif()
  if(DEFINED arg_ARCH)
    list(APPEND options --arch "${arg_ARCH}")
  endif()
  if(DEFINED arg_CLANG)
    list(APPEND options --clang "${arg_CLANG}")
  endif()
  set(probes "")
  foreach(probe IN LISTS arg_PROBES)
    cmake_path(ABSOLUTE_PATH probe NORMALIZE)
    list(APPEND probes "${probe}")
    list(APPEND options --probe "${probe}")
  endforeach()

  set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.texprobe")
  set(step "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/TexprobeGenerateStep.cmake")
  get_property(own_probes GLOBAL PROPERTY TEXPROBE_PROBES_DIR)
  # In a file, so that Make too sees when they change.
  file(CONFIGURE OUTPUT "${state}/settings.cmake" @ONLY CONTENT [[
set(options [==[@options@]==])
set(probes [==[@probes@]==])
set(own_probes [==[@own_probes@]==])
set(out [==[@arg_OUT@]==])
set(earlier_lists [==[@CMAKE_CURRENT_BINARY_DIR@/CMakeFiles/@target@_generate.dir/compiler_depend.internal]==])
]])
  add_custom_command(
    OUTPUT "${state}/stamp"
    BYPRODUCTS "${state}/changed.h" "${arg_OUT}/catalog.json" "${arg_OUT}/include/texprobe/device.h"
    COMMAND "${CMAKE_COMMAND}" "-Dprogram=$<TARGET_FILE:texprobe::texprobe>" "-Dstate=${state}" -P "${step}"
    DEPENDS texprobe::texprobe "$<TARGET_FILE:texprobe::texprobe>" "${step}" "${state}/settings.cmake" ${probes}
    DEPFILE "${state}/stamp.d"
    COMMENT "Generating the texture wrappers of ${target}"
    VERBATIM)
  add_custom_target(${target}_generate ALL DEPENDS "${state}/stamp")

  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_generate)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${arg_OUT}/include>")
  # Which headers there will be is not known yet, and Ninja notices a change in the same build only for a file
  # that it was told of. This empty one stands for them all.
  target_compile_options(${target} INTERFACE
    "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:C,CXX,CUDA>:SHELL:-include \"${state}/changed.h\">>")
endfunction()
