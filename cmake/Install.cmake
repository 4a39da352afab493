# What `cmake --install` and CPack put where, but for the products, which each use the functions here. Every path
# in the result is relative, so a prefix can be moved.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/texprobe")
set(data_dir "${CMAKE_INSTALL_DATADIR}/texprobe")
set(probes_dir "${data_dir}/probes")

# Each target is exported by itself, so that a project which asks for one needs only what that one needs.
function(texprobe_install_target target component)
  install(TARGETS ${target} EXPORT texprobe-${component})
  install(EXPORT texprobe-${component} NAMESPACE texprobe:: DESTINATION "${package_dir}" FILE ${component}.target.cmake)
endfunction()

function(texprobe_install_pkg_config name)
  set(folder "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  file(RELATIVE_PATH to_include "${folder}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file("${PROJECT_SOURCE_DIR}/packaging/${name}.pc.in" "${PROJECT_BINARY_DIR}/packaging/${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/packaging/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

texprobe_install_target(texprobe_device device)
texprobe_install_pkg_config(texprobe-device)
install(DIRECTORY generated/include/ TYPE INCLUDE)
install(FILES src/runtime/include/texprobe/filter.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/texprobe")
install(FILES generated/catalog.json DESTINATION "${data_dir}")
install(DIRECTORY generated/bindings src/python DESTINATION "${data_dir}" OPTIONAL
        PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY docs TYPE DOC PATTERN ".*" EXCLUDE)
install(FILES README.md LICENSE TYPE DOC)

configure_package_config_file(cmake/texprobeConfig.cmake.in packaging/texprobeConfig.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS probes_dir NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(packaging/texprobeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/packaging/texprobeConfig.cmake"
              "${PROJECT_BINARY_DIR}/packaging/texprobeConfigVersion.cmake"
              cmake/TexprobeGenerate.cmake cmake/TexprobeGenerateStep.cmake
        DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "") # `git archive` does that, without build/ and .deps/
  set(CPACK_PACKAGE_FILE_NAME "texprobe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
