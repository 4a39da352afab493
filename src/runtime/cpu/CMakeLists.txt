# The texture unit in software. It becomes part of libtexprobe, and calls nothing of CUDA's.

add_library(texprobe_cpu_objects OBJECT
  blend.c bulk.c cube.c detail.c execute.c fetch.c reciprocal.c resource.c sample.c surface.c texel.c)
texprobe_target_options(texprobe_cpu_objects)
set_target_properties(texprobe_cpu_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(texprobe_cpu_objects PRIVATE .. ../include)
# A cubemap's direction goes through float products, which must round as the GPU's do.
target_compile_options(texprobe_cpu_objects PRIVATE -ffp-contract=off -fno-fast-math)
# Without these gcc does not vectorize its loops.
set_source_files_properties(bulk.c PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fno-trapping-math")
foreach(library texprobe_runtime texprobe_runtime_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:texprobe_cpu_objects>)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(compare)
endif()
