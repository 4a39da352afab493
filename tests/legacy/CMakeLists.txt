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

texprobe_legacy_test(legacy_idioms declarations.cu fetches.cu binding.cu)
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

texprobe_pytest(legacy_compile test_compile.py)
texprobe_pytest(legacy_cuda12 test_cuda12.py)
if(TEST legacy_cuda12)
  set_tests_properties(legacy_cuda12 PROPERTIES SKIP_REGULAR_EXPRESSION "TEXPROBE_CUDA12 is not set")
endif()
