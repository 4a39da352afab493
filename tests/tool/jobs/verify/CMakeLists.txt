texprobe_check_test(verify_dataflow SOURCES test_dataflow.c LIBRARIES texprobe_stages)
texprobe_pytest(verify test_verify.py)
texprobe_pytest(verify_matrix test_matrix.py)
texprobe_pytest(compiler_faults test_faults.py)
