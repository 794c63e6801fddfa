"""What evaluation needs of each game: what a balance study takes away, and the words for its situations."""
