"""Errors, files, options, signals, threads and wording. Knows nothing of games."""
