# The Python package as a wheel lays it out, made of links so that it follows the sources.
set(python_path "${PROJECT_BINARY_DIR}/bindings/python")
file(REMOVE_RECURSE "${python_path}")
file(MAKE_DIRECTORY "${python_path}/texprobe")
file(GLOB modules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/python/texprobe/*.*")
foreach(target IN LISTS modules ITEMS "${PROJECT_SOURCE_DIR}/generated/include" "${PROJECT_BINARY_DIR}/libtexprobe.so.0")
  cmake_path(GET target FILENAME name)
  file(CREATE_LINK "${target}" "${python_path}/texprobe/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/generated/bindings/python/texprobe_device" "${python_path}/texprobe/device"
     SYMBOLIC)

find_package(Python3 COMPONENTS Interpreter)
if(NOT TEXPROBE_RUNTIME OR NOT Python3_FOUND)
  return()
endif()

function(python_test name where file)
  set(command "${Python3_EXECUTABLE}" -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/${file}" ${ARGN})
  if(where STREQUAL "gpu")
    texprobe_gpu_test(python_${name} ${command})
  else()
    add_test(NAME python_${name} COMMAND ${command})
    set_tests_properties(python_${name} PROPERTIES LABELS python SKIP_RETURN_CODE 77)
  endif()
  set_tests_properties(python_${name} PROPERTIES
    ENVIRONMENT "TEXPROBE_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1"
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${python_path}")
endfunction()

if(TEXPROBE_TOOL)
  python_test(package cpu test_package.py)
  python_test(texture cpu test_texture.py)
endif()
foreach(group numpy cupy torch)
  python_test(gpu_${group} gpu test_arrays.py -k ${group})
endforeach()
