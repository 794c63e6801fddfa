"""What evaluation counts, and takes away, in each game."""
