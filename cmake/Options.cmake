# The language level, warnings and sanitizers that every texprobe target shares.

function(texprobe_target_options target)
  set_target_properties(${target} PROPERTIES C_STANDARD 17 C_EXTENSIONS OFF CXX_STANDARD 17 CUDA_STANDARD 17)
  target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion>")
  if(TEXPROBE_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
  if(TEXPROBE_SANITIZE)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=address,undefined;-fno-sanitize-recover=all;-g>")
    target_link_options(${target} PUBLIC -fsanitize=address -fsanitize=undefined)
  endif()
endfunction()

# Adds src/NAME for each product whose option TEXPROBE_NAME is on. Inside another project, only what it uses is built.
function(texprobe_add_products)
  set(exclusion "")
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TEXPROBE_INSTALL)
    set(exclusion EXCLUDE_FROM_ALL)
  endif()
  foreach(product IN LISTS ARGN)
    string(TOUPPER "TEXPROBE_${product}" option)
    if(${option})
      add_subdirectory("src/${product}" ${exclusion})
    endif()
  endforeach()
endfunction()
