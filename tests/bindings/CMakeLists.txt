# tests/python lays the package out here.
set(python_path "${PROJECT_BINARY_DIR}/bindings/python")

find_package(Python3 COMPONENTS Interpreter)

# pytest exits with 0 when it skips, so this script gives CTest its 77.
function(bindings_test name add file)
  set(command "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/main.py" "${CMAKE_CURRENT_SOURCE_DIR}/${file}" ${ARGN})
  if(add STREQUAL "gpu")
    texprobe_gpu_test(bindings_${name} ${command})
    set_tests_properties(bindings_${name} PROPERTIES COST 20) # the long ones start first
  else()
    add_test(NAME bindings_${name} COMMAND ${command})
    set_tests_properties(bindings_${name} PROPERTIES LABELS bindings SKIP_RETURN_CODE 77)
  endif()
  set_tests_properties(bindings_${name} PROPERTIES
    ENVIRONMENT "TEXPROBE_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1"
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${python_path}")
endfunction()

if(TEXPROBE_TOOL)
  foreach(name cases catalog_page filters halves low_level julia numba numba_mlir probes rust triton)
    bindings_test(${name} cpu test_${name}.py)
  endforeach()
  set_property(TEST bindings_julia bindings_numba_mlir bindings_probes bindings_rust bindings_triton
               APPEND PROPERTY LABELS slow)
endif()
if(NOT TEXPROBE_RUNTIME OR NOT Python3_FOUND)
  return()
endif()

bindings_test(gpu_cases gpu test_gpu_cases.py)

if(TARGET CUDA::cuda_driver)
  add_executable(example_ptx_host "${PROJECT_SOURCE_DIR}/docs/examples/ptx_host.c")
  add_executable(bindings_reference reference.cu)
  target_link_libraries(example_ptx_host PRIVATE texprobe::runtime CUDA::cuda_driver)
  target_link_libraries(bindings_reference PRIVATE texprobe::runtime texprobe::device)
  foreach(target example_ptx_host bindings_reference)
    texprobe_target_options(${target})
  endforeach()
  # Few processes, as each takes seconds to import its compiler.
  set(filters "${CMAKE_CURRENT_SOURCE_DIR}/test_gpu_filters.py")
  bindings_test(gpu_from_ptx gpu test_gpu.py "${filters}" -k "not numba and not triton")
  bindings_test(gpu_numba gpu test_gpu.py "${filters}" -k numba)
  bindings_test(gpu_triton gpu test_gpu.py "${filters}" -k triton)
endif()
bindings_test(gpu_triton_writes gpu test_gpu_triton.py -k "not torch_compile")
bindings_test(gpu_triton_torch_compile gpu test_gpu_triton.py -k torch_compile)
