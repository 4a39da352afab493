# scripts/fuzz builds and runs these, with TEXPROBE_FUZZ. Otherwise they are only compiled, so that they keep up with
# the sources.
if(NOT TEXPROBE_TOOL)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(TEXPROBE_FUZZ)
    add_executable(fuzz_${name} "${source}")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--as-needed)
  else()
    add_library(fuzz_${name} OBJECT "${source}")
  endif()
  texprobe_target_options(fuzz_${name})
  if(NOT name STREQUAL "recording")
    target_link_libraries(fuzz_${name} PRIVATE texprobe_stages)
  endif()
endforeach()

target_link_options(fuzz_flags PRIVATE LINKER:--wrap=file_read)

# The launcher is built without sanitizers, so its target compiles the files anew.
set(launcher "${PROJECT_SOURCE_DIR}/src/legacy/launcher")
target_include_directories(fuzz_launcher PRIVATE "${launcher}")
if(TEXPROBE_FUZZ)
  target_sources(fuzz_launcher PRIVATE "${launcher}/architectures.c" "${launcher}/host.c" "${launcher}/words.c")
endif()

# Nor is texprobe-compare built where the fuzzers are. Its reader needs nothing of CUDA's.
set(runtime "${PROJECT_SOURCE_DIR}/src/runtime")
target_include_directories(fuzz_recording PRIVATE "${runtime}" "${runtime}/cpu" "${runtime}/include")
if(TEXPROBE_FUZZ)
  target_sources(fuzz_recording PRIVATE "${runtime}/cpu/compare/recording.c" "${runtime}/error.c" "${runtime}/last_error.c")
endif()
