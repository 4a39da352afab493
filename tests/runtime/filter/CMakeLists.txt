add_executable(test_filter filter.c kernel.cu)
texprobe_target_options(test_filter)
target_link_libraries(test_filter PRIVATE texprobe::runtime texprobe::device CUDA::cudart_static m)
add_test(NAME filter_on_cpu COMMAND test_filter)
texprobe_gpu_test(filter_on_gpu test_filter --gpu)

texprobe_pytest(filter_header test_filter_header.py)
