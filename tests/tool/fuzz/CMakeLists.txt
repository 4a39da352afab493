# scripts/fuzz builds and runs these. Here they are only compiled, so that they keep up with the sources.
if(TEXPROBE_TOOL)
  file(GLOB targets CONFIGURE_DEPENDS *.c)
  add_library(fuzz_targets OBJECT ${targets})
  texprobe_target_options(fuzz_targets)
  target_link_libraries(fuzz_targets PRIVATE texprobe_stages)
endif()
