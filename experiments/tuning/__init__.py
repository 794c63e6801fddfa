"""Tuning: settings drawn from a space, tried on the benchmark's tasks, and the best of them."""
