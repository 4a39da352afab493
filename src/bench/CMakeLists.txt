add_executable(texprobe-bench main.c measure.cu report.c)
texprobe_target_options(texprobe-bench)
set_target_properties(texprobe-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(texprobe-bench PRIVATE texprobe::runtime_static texprobe::device)
