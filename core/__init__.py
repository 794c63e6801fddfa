"""Errors, files, options, threads and wording. Knows nothing of games."""
