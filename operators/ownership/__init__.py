"""Which files are a model's own, through copies, saves and undo."""
