if(NOT TEXPROBE_RUNTIME)
  return()
endif()

texprobe_check_test(runtime_rules SOURCES test_rules.c LIBRARIES texprobe::runtime_static CUDA::toolkit)
if(TARGET test_runtime_rules)
  target_include_directories(test_runtime_rules PRIVATE "${PROJECT_SOURCE_DIR}/src/runtime")
endif()

texprobe_pytest(runtime_library test_library.py)

add_executable(test_runtime_gpu
  copies.c harness.c kernels.cu mipmaps.c model.c resources.c sampling.c sharing.c values.c)
texprobe_target_options(test_runtime_gpu)
target_link_libraries(test_runtime_gpu PRIVATE texprobe::runtime texprobe::device CUDA::cudart_static m)
foreach(group values sampling copies streams mipmaps sharing kernels threads limits cycles devices)
  texprobe_gpu_test(runtime_${group} test_runtime_gpu ${group})
endforeach()
