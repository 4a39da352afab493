if(NOT TEXPROBE_BENCH)
  return()
endif()

add_executable(print_report print_report.c "${PROJECT_SOURCE_DIR}/src/bench/report.c")
texprobe_target_options(print_report)
target_include_directories(print_report PRIVATE "${PROJECT_SOURCE_DIR}/src/bench")
texprobe_pytest(bench_output test_bench.py)

set(run_on_gpu "${CMAKE_CURRENT_SOURCE_DIR}/run_on_gpu.sh")
texprobe_gpu_test(bench "${run_on_gpu}" $<TARGET_FILE:texprobe-bench> --repeats 1 --svg chart.svg)

add_executable(runtime_costs "${PROJECT_SOURCE_DIR}/benchmarks/runtime_costs.c")
texprobe_target_options(runtime_costs)
target_link_libraries(runtime_costs PRIVATE texprobe::runtime CUDA::cudart_static)
texprobe_gpu_test(bench_runtime_costs "${run_on_gpu}" $<TARGET_FILE:runtime_costs>)

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  texprobe_gpu_test(bench_peers "${run_on_gpu}" "${Python3_EXECUTABLE}"
    "${PROJECT_SOURCE_DIR}/benchmarks/sampling_peers.py" --quick)
  set_tests_properties(bench_peers PROPERTIES
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/bindings/python")
endif()
