# libtexprobe, compiled once and linked both ways. The shared library carries its own CUDA runtime, so a program
# needs only -ltexprobe and the driver.

add_library(texprobe_runtime_objects OBJECT
  copy.c cpu_backend.c create.c error.c format.c jobs.c last_error.c layout.c rules.c sample.c sized.c texture.c
  gpu/arrays.c gpu/backend.c gpu/borrow.c gpu/bounds.c gpu/context.c gpu/driver.c gpu/object.c gpu/pointer.c
  gpu/retired.c gpu/sparse.c gpu/transfer.c gpu/work.c
  gpu/copy_kernels.cu gpu/mipmap_kernel.cu gpu/residency_kernel.cu gpu/sample_kernels.cu)
texprobe_for_every_gpu(texprobe_runtime_objects)
texprobe_target_options(texprobe_runtime_objects)
set_target_properties(texprobe_runtime_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(texprobe_runtime_objects PRIVATE include "${PROJECT_SOURCE_DIR}/generated/kernels")
target_link_libraries(texprobe_runtime_objects PRIVATE texprobe::device CUDA::cudart_static)
# Without these the launch stubs that nvcc writes would need libstdc++.
target_compile_options(texprobe_runtime_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>")
# The GPU and the CPU build the same mipmaps only if neither fuses a product with a sum.
set_source_files_properties(gpu/mipmap_kernel.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
set_source_files_properties(cpu_backend.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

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
# It stays loaded after dlclose, because CUDA calls into it when a graph goes.
target_link_options(texprobe_runtime PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:--as-needed" "LINKER:-z,nodelete")

add_subdirectory(cpu)
add_subdirectory(filter)

if(TEXPROBE_INSTALL)
  texprobe_install_target(texprobe_runtime runtime)
  texprobe_install_target(texprobe_runtime_static runtime_static)
  texprobe_install_pkg_config(texprobe)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
