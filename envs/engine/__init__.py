"""Runs any game's kernel over a batch: records, chance, loops and compiling."""
