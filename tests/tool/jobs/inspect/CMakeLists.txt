foreach(name files ir cache compiled)
  texprobe_pytest(inspect_${name} test_inspect_${name}.py LABELS cli)
endforeach()
texprobe_check_test(inspect_readers SOURCES test_readers.c LIBRARIES texprobe_stages)
