texprobe_check_test(util SOURCES test_util.c LIBRARIES texprobe_stages)
