# Finds LLVM's and libclang's C interfaces through llvm-config, as the target texprobe_llvm.

# In the order of preference. clang 20 has no surface functions.
set(usable_majors 22 21 23)

# Sets llvm_version, to nothing unless `program` is the llvm-config of a usable LLVM that has its headers.
function(texprobe_try_llvm program)
  execute_process(COMMAND "${program}" --version --includedir OUTPUT_VARIABLE answer ERROR_QUIET)
  set(llvm_version "" PARENT_SCOPE)
  if(answer MATCHES "^([0-9]+)([^\n]*)\n([^\n]*)")
    if(CMAKE_MATCH_1 IN_LIST usable_majors AND EXISTS "${CMAKE_MATCH_3}/clang-c/Index.h")
      set(llvm_version "${CMAKE_MATCH_1}${CMAKE_MATCH_2}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(TEXPROBE_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config of LLVM 21, 22 or 23")
list(TRANSFORM usable_majors PREPEND llvm-config- OUTPUT_VARIABLE names)
foreach(name IN LISTS TEXPROBE_LLVM_CONFIG names ITEMS llvm-config)
  unset(program)
  find_program(program "${name}" NO_CACHE)
  texprobe_try_llvm("${program}")
  if(llvm_version)
    set_property(CACHE TEXPROBE_LLVM_CONFIG PROPERTY VALUE "${program}")
    break()
  elseif(program OR name STREQUAL TEXPROBE_LLVM_CONFIG)
    message(WARNING "Passing over ${name}: it is not of LLVM 21, 22 or 23, or lacks libclang's headers.")
  endif()
endforeach()
if(NOT llvm_version)
  message(FATAL_ERROR "texprobe needs LLVM 21, 22 or 23, with libclang's headers. `./run build` installs it; or set "
                      "TEXPROBE_LLVM_CONFIG; or pass -DTEXPROBE_TOOL=OFF to build only the libraries.")
endif()

foreach(folder includedir libdir bindir)
  execute_process(COMMAND "${TEXPROBE_LLVM_CONFIG}" --${folder} OUTPUT_VARIABLE llvm_${folder}
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
set(TEXPROBE_LLVM_BIN "${llvm_bindir}")
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
find_library(TEXPROBE_LLVM_LIBRARY NAMES LLVM-${llvm_major} LLVM PATHS "${llvm_libdir}" NO_DEFAULT_PATH REQUIRED)
find_library(TEXPROBE_CLANG_LIBRARY NAMES clang PATHS "${llvm_libdir}" NO_DEFAULT_PATH REQUIRED)

add_library(texprobe_llvm INTERFACE)
target_include_directories(texprobe_llvm SYSTEM INTERFACE "${llvm_includedir}")
target_link_libraries(texprobe_llvm INTERFACE "${TEXPROBE_CLANG_LIBRARY}" "${TEXPROBE_LLVM_LIBRARY}")
