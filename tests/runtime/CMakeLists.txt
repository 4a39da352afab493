if(NOT TEXPROBE_RUNTIME)
  return()
endif()

texprobe_check_test(runtime_rules SOURCES test_rules.c LIBRARIES texprobe::runtime_static CUDA::toolkit)
if(TARGET test_runtime_rules)
  target_include_directories(test_runtime_rules PRIVATE "${PROJECT_SOURCE_DIR}/src/runtime")
endif()
