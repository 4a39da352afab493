texprobe_check_test(cpu_unit SOURCES test_unit.c LIBRARIES texprobe::runtime texprobe::device m)
texprobe_pytest(cpu_host_header test_host_header.py)

add_executable(example_without_gpu "${PROJECT_SOURCE_DIR}/docs/examples/without_gpu.c")
add_executable(example_both_sides "${PROJECT_SOURCE_DIR}/docs/examples/both_sides.cu")
foreach(example example_without_gpu example_both_sides)
  texprobe_target_options(${example})
  target_link_libraries(${example} PRIVATE texprobe::runtime texprobe::device)
endforeach()
texprobe_gpu_test(example_both_sides example_both_sides --gpu)

if(TARGET texprobe-compare)
  texprobe_gpu_test(cpu_against_gpu texprobe-compare --calls 1000000 --show 10)
endif()
