"""A run: its folder, its checkpoints, its curve, and the session that trains it. None of it needs torch."""
