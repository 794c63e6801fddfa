"""Runs: from settings to a plan, the store that trains many plans, and the table of what they gave."""
