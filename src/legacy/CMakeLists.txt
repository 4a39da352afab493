# libtexprobe_legacy. It is static only, because it must call the same copy of the CUDA runtime as the code that
# declares the references, and so it links none itself. It holds libtexprobe's objects, for tp_last_error, so
# that a build line names one library.

add_library(texprobe_legacy STATIC attach.c instance.c calls.c driver.c failure.c format.c properties.c
            registry.c sampler.c symbols.c $<TARGET_OBJECTS:texprobe_runtime_objects>)
add_library(texprobe::legacy ALIAS texprobe_legacy)
texprobe_target_options(texprobe_legacy)
set_target_properties(texprobe_legacy PROPERTIES
  EXPORT_NAME legacy POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(texprobe_legacy
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/runtime/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Our headers for a library that the toolkit lacks would make __has_include say that it is there.
set(removed_folders removed)
foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
  if(EXISTS "${folder}/cufft.h")
    list(APPEND removed_folders removed/with_cufft)
  endif()
  if(EXISTS "${folder}/nvtx3")
    list(APPEND removed_folders removed/with_nvtx)
  endif()
endforeach()
list(REMOVE_DUPLICATES removed_folders)
set(removed_flags "") # for the pkg-config file
foreach(folder IN LISTS removed_folders)
  target_include_directories(texprobe_legacy
    INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/texprobe/${folder}>
              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/texprobe/${folder}>)
  string(APPEND removed_flags " -I\${includedir}/texprobe/${folder}")
endforeach()

target_link_libraries(texprobe_legacy PUBLIC texprobe::device CUDA::toolkit ${CMAKE_DL_LIBS}
                      INTERFACE stdc++) # for the launch stubs that nvcc writes, in a project of C
target_compile_definitions(texprobe_legacy INTERFACE TEXPROBE_LEGACY)

set(host_files "$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:TEXPROBE_LEGACY_CUDA_ONLY>>>>")
target_compile_options(texprobe_legacy INTERFACE
  "$<$<OR:$<COMPILE_LANGUAGE:CUDA>,${host_files}>:SHELL:-include texprobe/legacy.h>")

if(TEXPROBE_INSTALL)
  texprobe_install_target(texprobe_legacy legacy)
  texprobe_install_pkg_config(texprobe-legacy)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()

add_subdirectory(launcher)
