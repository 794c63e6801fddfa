"""Whether a game is fair, and which of its choices matter."""
