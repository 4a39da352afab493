# texprobe-legacy, and the library that it puts into the processes of a build. Neither links CUDA or LLVM.

add_library(texprobe_legacy_preload MODULE architectures.c host.c oldest.c preload.c words.c)
add_executable(texprobe-legacy main.c words.c)
foreach(target texprobe_legacy_preload texprobe-legacy)
  # A sanitizer's library cannot be loaded into other people's programs, and these two free nothing.
  set(TEXPROBE_SANITIZE OFF)
  texprobe_target_options(${target})
endforeach()
set_target_properties(texprobe_legacy_preload PROPERTIES
  PREFIX "" OUTPUT_NAME legacy_preload C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/legacy>")
set_target_properties(texprobe-legacy PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
add_dependencies(texprobe-legacy texprobe_legacy_preload texprobe_legacy)

file(RELATIVE_PATH to_include "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(texprobe-legacy PRIVATE
  "TEXPROBE_VERSION=\"${PROJECT_VERSION}\"" "BIN_TO_INCLUDE=\"${to_include}\"" "BIN_TO_LIB=\"${to_lib}\"")

# In the build folder too, the launcher finds all the headers under one root.
set(headers "${PROJECT_BINARY_DIR}/legacy/include/texprobe")
file(MAKE_DIRECTORY "${headers}")
foreach(path src/legacy/include/texprobe/legacy.h src/legacy/include/texprobe/legacy
             src/legacy/include/texprobe/removed generated/include/texprobe/legacy_overloads.h)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${path}" "${headers}/${name}" SYMBOLIC)
endforeach()

if(TEXPROBE_INSTALL)
  install(TARGETS texprobe-legacy)
  install(TARGETS texprobe_legacy_preload DESTINATION "${CMAKE_INSTALL_LIBDIR}/texprobe")
endif()
