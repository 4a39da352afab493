# Each folder here adds its own tests. A test that needs a GPU exits with 77 when there is none.

# What the tests labelled `unit` or `quick` need. Those also run under the sanitizers.
add_custom_target(quick_tests)
if(TEXPROBE_TOOL)
  add_dependencies(quick_tests texprobe)
endif()

function(texprobe_gpu_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()

# A Check suite, which runs on the CPU. Check comes with the tool's dependencies.
function(texprobe_check_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT TEXPROBE_TOOL)
    return()
  endif()
  add_executable(test_${name} ${arg_SOURCES} "${PROJECT_SOURCE_DIR}/tests/support/check_main.c")
  texprobe_target_options(test_${name})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(test_${name} PRIVATE "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} PkgConfig::CHECK)
  add_dependencies(quick_tests test_${name})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

# One pytest file. See conftest.py for the fixtures.
function(texprobe_pytest name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABELS")
  if(NOT TEXPROBE_TOOL)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH file)
  add_test(NAME ${name} COMMAND "${Python3_EXECUTABLE}" -m pytest -q -rs -p no:cacheprovider "${file}")
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77
                       ENVIRONMENT "TEXPROBE_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

if(TEXPROBE_TOOL)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
endif()

function(texprobe_add_test_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

texprobe_add_test_folders()
if(TARGET legacy_lookup)
  add_dependencies(quick_tests legacy_lookup)
endif()
