# libtexprobe, compiled once and linked both ways. The shared library carries its own CUDA runtime, so a program
# needs only -ltexprobe and the driver.

add_library(texprobe_runtime_objects OBJECT
  copy.c create.c error.c gpu.c last_error.c layout.c mipmap.c mipmap_kernel.cu rules.c sample.c sample_kernels.cu
  sized.c storage.c texture.c)
texprobe_target_options(texprobe_runtime_objects)
set_target_properties(texprobe_runtime_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(texprobe_runtime_objects PRIVATE include "${PROJECT_SOURCE_DIR}/generated/kernels")
target_link_libraries(texprobe_runtime_objects PRIVATE texprobe::device CUDA::cudart_static)
# Without these the launch stubs that nvcc writes would need libstdc++.
target_compile_options(texprobe_runtime_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>")

add_library(texprobe_runtime SHARED $<TARGET_OBJECTS:texprobe_runtime_objects>)
add_library(texprobe_runtime_static STATIC $<TARGET_OBJECTS:texprobe_runtime_objects>)
foreach(name runtime runtime_static)
  add_library(texprobe::${name} ALIAS texprobe_${name})
  texprobe_target_options(texprobe_${name})
  set_target_properties(texprobe_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME texprobe LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_include_directories(texprobe_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(texprobe_${name} PRIVATE CUDA::cudart_static)
endforeach()

set_target_properties(texprobe_runtime PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(texprobe_runtime PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:--as-needed")

if(TEXPROBE_INSTALL)
  texprobe_install_target(texprobe_runtime runtime)
  texprobe_install_target(texprobe_runtime_static runtime_static)
  texprobe_install_pkg_config(texprobe)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
