# Finds LLVM's and libclang's C interfaces through llvm-config, as the target texprobe_llvm.

set(llvm_major 22)
find_program(TEXPROBE_LLVM_CONFIG NAMES llvm-config-${llvm_major} llvm-config
             DOC "The llvm-config of LLVM ${llvm_major} or later")
if(TEXPROBE_LLVM_CONFIG)
  execute_process(COMMAND "${TEXPROBE_LLVM_CONFIG}" --version OUTPUT_VARIABLE llvm_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT llvm_version OR llvm_version VERSION_LESS llvm_major)
  unset(TEXPROBE_LLVM_CONFIG CACHE)
  message(FATAL_ERROR "texprobe needs LLVM ${llvm_major}. `./run build` installs it; or set TEXPROBE_LLVM_CONFIG; "
                      "or pass -DTEXPROBE_TOOL=OFF to build only the libraries.")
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
