texprobe_pytest(docs test_docs.py)
