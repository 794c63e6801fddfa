"""The values of positions and moves."""
