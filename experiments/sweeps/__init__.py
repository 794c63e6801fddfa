"""A task over a grid of settings and seeds."""
