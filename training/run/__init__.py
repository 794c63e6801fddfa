"""A run: its spec, its folder, its curve, and the session that trains it. None of it needs torch."""
