foreach(name files ir cache compiled manual)
  texprobe_pytest(inspect_${name} test_inspect_${name}.py LABELS cli)
endforeach()
