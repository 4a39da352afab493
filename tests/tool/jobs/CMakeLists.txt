texprobe_add_test_folders()
