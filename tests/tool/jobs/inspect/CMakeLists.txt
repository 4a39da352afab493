foreach(name files ir cache manual)
  texprobe_pytest(inspect_${name} test_inspect_${name}.py LABELS cli)
endforeach()
