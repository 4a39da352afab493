texprobe_pytest(diff test_diff.py)
