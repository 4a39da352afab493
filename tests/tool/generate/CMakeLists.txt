foreach(topic output discovery bad_input probes reliability)
  texprobe_pytest(generate_${topic} test_${topic}.py LABELS cli)
endforeach()
texprobe_pytest(headers test_headers.py)
