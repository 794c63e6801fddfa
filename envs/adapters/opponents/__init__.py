"""One seat of a batch of games, and whoever plays the others."""
