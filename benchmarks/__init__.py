"""Speed measurements, and the commands that make results/."""
