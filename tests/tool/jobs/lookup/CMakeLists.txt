texprobe_check_test(call SOURCES test_call.c ../../fuzz/call.c LIBRARIES texprobe_stages)

foreach(name names intrinsics)
  texprobe_pytest(inspect_${name} test_inspect_${name}.py LABELS cli)
endforeach()
