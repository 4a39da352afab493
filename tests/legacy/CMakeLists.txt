if(NOT TARGET texprobe_legacy)
  return()
endif()

# Old code converts freely between int, unsigned and float, and these tests are written as old code is.
function(texprobe_legacy_code target)
  texprobe_target_options(${target})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-conversion>")
  target_link_libraries(${target} PRIVATE texprobe::legacy)
endfunction()

add_library(legacy_harness OBJECT harness.cu)
texprobe_target_options(legacy_harness)
target_link_libraries(legacy_harness PRIVATE texprobe::legacy)

add_library(legacy_plugin MODULE other_unit.cu)
texprobe_legacy_code(legacy_plugin)
set_target_properties(legacy_plugin PROPERTIES CUDA_VISIBILITY_PRESET hidden)

# An RPATH and not a RUNPATH, which ASan's dlopen does not see.
function(texprobe_legacy_loads_plugin target)
  set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN")
  target_link_options(${target} PRIVATE $<HOST_LINK:LINKER:--disable-new-dtags>)
  add_dependencies(${target} legacy_plugin)
endfunction()

function(texprobe_legacy_test name)
  add_executable(${name} ${ARGN} $<TARGET_OBJECTS:legacy_harness>)
  texprobe_legacy_code(${name})
  texprobe_legacy_loads_plugin(${name})
  texprobe_gpu_test(${name} ${name})
endfunction()

texprobe_legacy_test(legacy_idioms declarations.cu fetches.cu binds.cu)
texprobe_legacy_test(legacy_restored restored.cu restored_from_c.c)
target_compile_options(legacy_restored PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-declarations>)
set_target_properties(legacy_restored PROPERTIES TEXPROBE_LEGACY_CUDA_ONLY ON)
texprobe_legacy_test(legacy_units units.cu other_unit.cu)
texprobe_legacy_test(legacy_units_rdc units.cu other_unit.cu)
set_target_properties(legacy_units_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(legacy_behaviour behaviour.cu)
texprobe_legacy_code(legacy_behaviour)
texprobe_gpu_test(legacy_behaviour "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:legacy_behaviour>"
                  -P "${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake")
set_tests_properties(legacy_behaviour PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no GPU")

add_executable(legacy_benchmark benchmark.cu)
texprobe_legacy_code(legacy_benchmark)

add_executable(legacy_lookup lookup.cu)
texprobe_legacy_code(legacy_lookup)
texprobe_legacy_loads_plugin(legacy_lookup)
add_test(NAME legacy_lookup COMMAND legacy_lookup)
set_tests_properties(legacy_lookup PROPERTIES LABELS unit ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

# Under this property a host file's own #define _GNU_SOURCE must count, and the file still gets the header.
add_library(legacy_host_file OBJECT old_project/main.c)
target_link_libraries(legacy_host_file PRIVATE texprobe::legacy)
set_target_properties(legacy_host_file PROPERTIES TEXPROBE_LEGACY_CUDA_ONLY ON)

if(TARGET CUDA::nvrtc AND TARGET CUDA::cuda_driver)
  add_executable(legacy_nvrtc "${PROJECT_SOURCE_DIR}/docs/examples/legacy/with_nvrtc.c")
  texprobe_target_options(legacy_nvrtc)
  target_include_directories(legacy_nvrtc PRIVATE "${PROJECT_BINARY_DIR}/legacy/include")
  target_link_libraries(legacy_nvrtc PRIVATE CUDA::nvrtc CUDA::cuda_driver)
  texprobe_gpu_test(legacy_nvrtc legacy_nvrtc "-I${PROJECT_BINARY_DIR}/legacy/include")
  set_tests_properties(legacy_nvrtc PROPERTIES PASS_REGULAR_EXPRESSION "^10 12.5 15 17.5"
                       SKIP_REGULAR_EXPRESSION "libcuda.so.1: cannot open;cuInit")
endif()

texprobe_pytest(legacy_compile test_compile.py)
texprobe_pytest(legacy_restored_names test_restored.py)
texprobe_pytest(legacy_launcher test_launcher.py)
texprobe_pytest(legacy_projects test_projects.py LABELS slow)
texprobe_pytest(legacy_cuda12 test_cuda12.py LABELS slow)
if(TEST legacy_cuda12)
  set_tests_properties(legacy_cuda12 PROPERTIES SKIP_REGULAR_EXPRESSION "TEXPROBE_CUDA12 is not set")
endif()
