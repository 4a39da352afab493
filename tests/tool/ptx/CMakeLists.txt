texprobe_check_test(ptx SOURCES test_ptx.c LIBRARIES texprobe_stages)
