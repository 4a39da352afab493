texprobe_pytest(doctor test_doctor.py LABELS quick)

if(TEXPROBE_TOOL AND TEXPROBE_RUNTIME)
  add_library(fake_driver MODULE driver.c)
  texprobe_target_options(fake_driver)
  set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
  target_link_libraries(fake_driver PRIVATE CUDA::toolkit)
  add_dependencies(quick_tests fake_driver)
endif()
