"""Scripted baselines for Circus Divas. They all console, and differ in whom they hire."""

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.envs.adapters.spaces import best_legal, check_shapes
from ballyhoo.envs.circus_divas.rules import SIDES, Action, CircusDivasRules

PRICE = np.array(SIDES, np.float32)
CHEAPEST_FIRST = 1 / PRICE


class Hirer(Agent):
    """Always consoles, and hires the affordable performer with the most `appeal`."""

    rules: CircusDivasRules

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        check_shapes(self.rules, observations, masks)
        preferences = np.zeros(masks.shape, np.float32)
        preferences[:, : len(SIDES)] = self.appeal(observations)
        preferences[:, Action.DONE] = preferences[:, Action.CONSOLE] = 1e-6
        return best_legal(preferences, masks)

    def appeal(self, observations: np.ndarray) -> np.ndarray:
        """(N, 6) how much it wants each performer. It hires none whose appeal is 0."""
        raise NotImplementedError


class Greedy(Hirer):
    """Hires the biggest performer that it can pay for, until it holds the target."""

    def appeal(self, observations: np.ndarray) -> np.ndarray:
        return PRICE * (self.read(observations, "money")[:, :1] < self.rules.target)


class Cautious(Hirer):
    """Keeps a troupe of two of the cheapest performers, and saves the rest."""

    def appeal(self, observations: np.ndarray) -> np.ndarray:
        small = self.read(observations, "troupe")[:, 0].sum(axis=1, keepdims=True) < 2
        return CHEAPEST_FIRST * (small & (self.read(observations, "money")[:, :1] < self.rules.target))


class SeventyRule(Hirer):
    """The $70 rule, for comparison: hires the cheapest while under $70, or that share of another target."""

    def appeal(self, observations: np.ndarray) -> np.ndarray:
        return CHEAPEST_FIRST * (100 * self.read(observations, "money")[:, :1] < 70 * self.rules.target)


class Heuristic(Hirer):
    """Hires any performer who has time to pay for themselves.

    The time left is the nights that the nearer circus needs to reach the target at its present takings. In that time a
    performer must earn `margin` times their price. It takes the cheapest first while it holds under `thrift` dollars,
    and then the biggest.
    """

    margin = 0.7
    thrift = 20

    def appeal(self, observations: np.ndarray) -> np.ndarray:
        money = self.read(observations, "money")
        nights = (self.rules.target - money) / np.maximum(self.read(observations, "takings"), 0.1)
        pays = np.minimum(nights[:, :1], nights[:, 1:]) > self.margin * PRICE / (1 + PRICE / 2)
        return np.where(money[:, :1] < self.thrift, CHEAPEST_FIRST, PRICE) * pays
