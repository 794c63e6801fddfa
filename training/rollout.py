"""The decisions of one rollout, with a column for each game and any number of the learner's seats in it."""

import numpy as np


class Rollout:
    """Arrays by (step, game). `values` and `movers` have one more step: the position after the last move."""

    def __init__(self, steps: int, games: int, seats: int, observation_size: int, actions: int) -> None:
        self.observations = np.zeros((steps, games, observation_size), np.float32)
        self.masks = np.zeros((steps, games, actions), np.int8)
        self.actions = np.zeros((steps, games), np.int64)
        self.log_probs = np.zeros((steps, games), np.float32)
        self.rewards = np.zeros((steps, games, seats), np.float32)
        self.dones = np.zeros((steps, games), bool)
        self.values = np.zeros((steps + 1, games), np.float32)
        self.movers = np.zeros((steps + 1, games), np.int8)
