# One run for both files: the manual asks about the same functions, and so finds them in the cache.
texprobe_pytest(inspect_device . LABELS cli)
