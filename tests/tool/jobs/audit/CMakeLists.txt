texprobe_pytest(audit test_audit.py LABELS cli)
texprobe_pytest(audit_gpu_faults test_gpu_faults.py LABELS gpu)
