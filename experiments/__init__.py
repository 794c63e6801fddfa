"""Runs, seeds and sweeps, and where they execute."""
