if(NOT TEXPROBE_RUNTIME)
  return()
endif()

texprobe_check_test(runtime_rules SOURCES test_rules.c LIBRARIES texprobe::runtime_static CUDA::toolkit)
# The mock defines all that the library takes from CUDA and from its own kernels, so the linker pulls in neither.
texprobe_check_test(runtime_mocked SOURCES mock_cuda.c mock_unused.c test_mocked.c
                    LIBRARIES texprobe::runtime_static CUDA::toolkit)
if(TEXPROBE_TOOL)
  target_include_directories(test_runtime_rules PRIVATE "${PROJECT_SOURCE_DIR}/src/runtime")
  target_include_directories(test_runtime_mocked PRIVATE "${PROJECT_SOURCE_DIR}/src/runtime")
endif()

texprobe_pytest(runtime_library test_library.py)

add_library(runtime_harness OBJECT driver.c harness.c streams.c)
texprobe_target_options(runtime_harness)
target_include_directories(runtime_harness PUBLIC "${PROJECT_SOURCE_DIR}/src/runtime/include")
target_link_libraries(runtime_harness PUBLIC CUDA::cudart_static m)

add_executable(test_runtime
  arrays.c blocks.c contexts.c copies.c kernels.cu lifetimes.c limits.c main.c mipmaps.c model.c on_cpu.c
  sampling.c sharing.c values.c)
texprobe_target_options(test_runtime)
target_link_libraries(test_runtime PRIVATE runtime_harness texprobe::runtime texprobe::device)
foreach(group values sampling copies mipmaps sharing threads streams kernels arrays contexts captures lifetimes limits
              orphans devices both_sides)
  texprobe_gpu_test(runtime_${group} test_runtime ${group})
endforeach()
foreach(group values sampling copies mipmaps sharing threads host)
  add_test(NAME runtime_${group}_on_cpu COMMAND test_runtime --cpu ${group})
  set_tests_properties(runtime_${group}_on_cpu PROPERTIES LABELS unit ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endforeach()
add_dependencies(quick_tests test_runtime)

set(sanitized "${CMAKE_CURRENT_SOURCE_DIR}/under_sanitizer.sh" $<TARGET_FILE:test_runtime>)
texprobe_gpu_test(runtime_sanitized_fetches ${sanitized} --report-api-errors=explicit values sampling kernels)
texprobe_gpu_test(runtime_sanitized_copies ${sanitized} --report-api-errors=explicit copies mipmaps sharing streams)
# Here CUDA calls fail on purpose, as when a test asks whether a handle is still live.
texprobe_gpu_test(runtime_sanitized_lifetimes ${sanitized} --report-api-errors=no arrays contexts captures lifetimes)

foreach(name leaks stress)
  add_executable(test_runtime_${name} ${name}.c counted.c)
  texprobe_target_options(test_runtime_${name})
  target_link_libraries(test_runtime_${name} PRIVATE runtime_harness texprobe::runtime_static)
  foreach(call Malloc3DArray MallocArray MallocMipmappedArray CreateTextureObject CreateSurfaceObject
               EventCreateWithFlags FreeArray FreeMipmappedArray DestroyTextureObject DestroySurfaceObject EventDestroy)
    target_link_options(test_runtime_${name} PRIVATE "LINKER:--wrap=cuda${call}")
  endforeach()
endforeach()
texprobe_gpu_test(runtime_leaks test_runtime_leaks)
texprobe_gpu_test(runtime_stress test_runtime_stress 5)
# These wait for the GPU many times, so they start first, while the tests in Python still import their libraries.
set_tests_properties(runtime_leaks runtime_sampling runtime_sanitized_fetches runtime_sanitized_copies
                     runtime_sanitized_lifetimes PROPERTIES COST 30)

add_subdirectory(cpu)
add_subdirectory(filter)
