texprobe_pytest(audit test_audit.py LABELS cli)
