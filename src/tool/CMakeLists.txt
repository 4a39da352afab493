# The texprobe program. Its stages are one static library, which the unit tests link too.

include(Llvm.cmake)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# Writes `output`, which has the line `macro(NAME)` for each NAME.c in `folder`.
function(texprobe_list_folder folder macro output)
  file(GLOB files CONFIGURE_DEPENDS "${folder}/*.c")
  set(lines "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    string(APPEND lines "${macro}(${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT "lists/${output}" CONTENT "${lines}")
endfunction()
texprobe_list_folder(emit/outputs OUTPUT outputs.def)
texprobe_list_folder(cli/commands COMMAND commands.def)

# For each file that an emitter copies, NAME.inc has its bytes and a zero, to initialise an array with.
file(GLOB copied_files CONFIGURE_DEPENDS emit/outputs/*/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${copied_files})
foreach(file IN LISTS copied_files)
  cmake_path(GET file FILENAME name)
  if(name IN_LIST copied_names)
    message(FATAL_ERROR "Two emitters copy a file named ${name}. Rename ${file}.")
  endif()
  list(APPEND copied_names "${name}")
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(CONFIGURE OUTPUT "lists/${name}.inc" CONTENT "${bytes}0\n")
endforeach()

file(GLOB_RECURSE stage_sources CONFIGURE_DEPENDS
     jobs/*.c survey/*.c emit/*.c toolchain/*.c toolchain/*.cpp catalog/*.c ptx/*.c util/*.c)
file(RELATIVE_PATH bin_to_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/texprobe")
file(RELATIVE_PATH data_to_include "${CMAKE_INSTALL_FULL_DATADIR}/texprobe" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

add_library(texprobe_stages STATIC ${stage_sources})
texprobe_target_options(texprobe_stages)
target_include_directories(texprobe_stages PUBLIC . "${CMAKE_CURRENT_BINARY_DIR}/lists")
target_compile_definitions(texprobe_stages PRIVATE
  "TEXPROBE_DATA_TO_INCLUDE=\"${data_to_include}\""
  "TEXPROBE_BIN_TO_DATA=\"${bin_to_data}\"" "TEXPROBE_LLVM_BIN=\"${TEXPROBE_LLVM_BIN}\"")
target_link_libraries(texprobe_stages PUBLIC texprobe_llvm PkgConfig::JANSSON ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(texprobe ${cli_sources})
add_executable(texprobe::texprobe ALIAS texprobe)
texprobe_target_options(texprobe)
set_target_properties(texprobe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
target_compile_definitions(texprobe PRIVATE "TEXPROBE_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(texprobe PRIVATE texprobe_stages)
# LLVM and Jansson may be where the loader does not look, as in a conda prefix.
set(library_folders "${llvm_libdir}" ${JANSSON_LIBRARY_DIRS})
list(REMOVE_ITEM library_folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
set_property(TARGET texprobe APPEND PROPERTY INSTALL_RPATH ${library_folders})

# What data_path finds. An installed texprobe has the same names under share/texprobe.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/data")
foreach(data probes generated/catalog.json src/python)
  cmake_path(GET data FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${data}" "${PROJECT_BINARY_DIR}/data/${name}" SYMBOLIC)
endforeach()

if(TEXPROBE_INSTALL)
  texprobe_install_target(texprobe tool)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/probes" DESTINATION "${data_dir}")
  set(packaging "${PROJECT_SOURCE_DIR}/packaging")
  configure_file("${packaging}/texprobe.1.in" "${PROJECT_BINARY_DIR}/packaging/texprobe.1" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/packaging/texprobe.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${packaging}/completion.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
          RENAME texprobe)
  install(FILES "${packaging}/completion.zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions"
          RENAME _texprobe)
endif()
