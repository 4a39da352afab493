# The Python package: its compiled module, and the whole laid out in the build folder as a wheel has it.
# wheel/CMakeLists.txt installs it.

find_package(Python3 3.9 QUIET COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
set(parts "${PROJECT_BINARY_DIR}/libtexprobe.so.0")
if(Python3_Development.Module_FOUND)
  add_library(texprobe_python MODULE
    native/call.c native/copy.c native/dlpack.c native/library.c native/memory.c native/module.c native/sample.c
    native/streams.c native/support.c native/texture.c native/warp.c)
  texprobe_target_options(texprobe_python)
  # It finds libtexprobe when it runs, and so builds without nvcc.
  target_include_directories(texprobe_python PRIVATE ../runtime/include)
  target_link_libraries(texprobe_python PRIVATE Python3::Module ${CMAKE_DL_LIBS})
  if(TEXPROBE_RUNTIME)
    add_dependencies(texprobe_python texprobe_runtime)
  endif()
  # Only CPython with a GIL has the stable ABI.
  if(Python3_SOABI MATCHES "^pypy|^cpython-[0-9]+t")
    set(suffix ".${Python3_SOABI}.so")
  else()
    set(suffix .abi3.so)
    target_compile_definitions(texprobe_python PRIVATE Py_LIMITED_API=0x03090000)
  endif()
  set_target_properties(texprobe_python PROPERTIES
    PREFIX "" OUTPUT_NAME _native SUFFIX ${suffix} C_VISIBILITY_PRESET hidden)
  list(APPEND parts "${CMAKE_CURRENT_BINARY_DIR}/_native${suffix}")
else()
  message(STATUS "texprobe: found no headers of Python 3.9 or later, so the Python package has no Texture.")
endif()

# Links, so that it follows the sources.
function(link_into folder)
  file(MAKE_DIRECTORY "${folder}")
  foreach(target IN LISTS ARGN)
    cmake_path(GET target FILENAME name)
    file(CREATE_LINK "${target}" "${folder}/${name}" SYMBOLIC)
  endforeach()
endfunction()

set(package "${PROJECT_BINARY_DIR}/bindings/python/texprobe")
file(REMOVE_RECURSE "${package}")
file(GLOB modules CONFIGURE_DEPENDS texprobe/*.*)
file(GLOB headers CONFIGURE_DEPENDS
  ../../generated/include/texprobe/* ../runtime/include/texprobe/* ../legacy/include/texprobe/*)
link_into("${package}" ${modules} ${parts})
link_into("${package}/include/texprobe" ${headers})
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/generated/bindings/python/texprobe_device" "${package}/device" SYMBOLIC)
