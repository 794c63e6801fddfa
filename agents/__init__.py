"""Whatever chooses moves: random, scripted, optimal and learned agents. No torch."""
