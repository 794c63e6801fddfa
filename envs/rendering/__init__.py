"""A game as text, narration and pictures."""
