if(NOT TEXPROBE_RUNTIME)
  return()
endif()

# The part that needs no GPU. The tool's types and strings depend on nothing, so they build without it.
add_library(conformance_model STATIC formula.c image.c judge.c meaning.c points.c
  "${PROJECT_SOURCE_DIR}/src/tool/catalog/type.c" "${PROJECT_SOURCE_DIR}/src/tool/util/arena.c"
  "${PROJECT_SOURCE_DIR}/src/tool/util/text.c")
texprobe_target_options(conformance_model)
target_include_directories(conformance_model PUBLIC "${PROJECT_SOURCE_DIR}/src/tool" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(conformance_model PUBLIC CUDA::cudart_static m)

add_executable(conformance gpu.c kernels.cu main.c on_gpu.c sparse.c)
texprobe_target_options(conformance)
target_include_directories(conformance PRIVATE "${PROJECT_SOURCE_DIR}/generated/kernels")
target_link_libraries(conformance PRIVATE conformance_model texprobe::device)
texprobe_gpu_test(conformance conformance)

add_executable(conformance_on_cpu kernels_on_cpu.cpp main.c on_cpu.c)
texprobe_target_options(conformance_on_cpu)
target_include_directories(conformance_on_cpu PRIVATE "${PROJECT_SOURCE_DIR}/generated/kernels")
target_link_libraries(conformance_on_cpu PRIVATE conformance_model texprobe::runtime texprobe::device)
# Thousands of calls, each made a few times: to optimize them would take longer than to run them.
set_source_files_properties(kernels_on_cpu.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_test(NAME conformance_on_cpu COMMAND conformance_on_cpu)
set_tests_properties(conformance_on_cpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

texprobe_check_test(conformance_model SOURCES test_model.c LIBRARIES conformance_model)
texprobe_pytest(conformance_coverage test_coverage.py)

add_executable(example_ptx_wrappers "${PROJECT_SOURCE_DIR}/docs/examples/ptx_wrappers.cu")
texprobe_target_options(example_ptx_wrappers)
target_link_libraries(example_ptx_wrappers PRIVATE texprobe::runtime texprobe::device)
texprobe_gpu_test(example_ptx_wrappers example_ptx_wrappers)
