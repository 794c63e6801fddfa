"""Whatever chooses moves: scripted, optimal and learned agents."""
