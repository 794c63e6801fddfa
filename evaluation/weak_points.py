"""The positions in which an agent loses most against some opponent: what a move costs, times how often it is made."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.evaluation.match import Match, Watcher, versus
from ballyhoo.solvers.yardstick import Yardstick

SHOWN = 5

# An observation's bytes, the action taken, the best action, and the loss.
_Mistake = tuple[bytes, int, int, float]


@dataclass(frozen=True)
class WeakPoint:
    """One mistake in one position.

    Attributes:
        text: The mistake in words.
        observation: The position, as the agent saw it.
        action: The move that it made.
        best: The yardstick's move.
        loss: What the mistake gives away each time.
        times: How often it was made.
        games: In how many games.
    """

    text: str
    observation: tuple[float, ...]
    action: int
    best: int
    loss: float
    times: int
    games: int

    @property
    def per_game(self) -> float:
        """What it gave away in an average game."""
        return self.loss * self.times / self.games

    def to_json(self) -> dict[str, Any]:
        """Plain values."""
        return {**vars(self), "observation": list(self.observation), "per_game": self.per_game}


class _MistakeCounter(Watcher):
    """Counts the subject's mistakes in a counter that all the chunks of a match share."""

    def __init__(self, yardstick: Yardstick, counts: Counter[_Mistake], batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._yardstick, self._counts = yardstick, counts

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        if not mine.any():
            return
        observations, actions = self.batch.observations[rows[mine]], actions[mine]
        values = self._yardstick.batch_values(observations, self.batch.masks[rows[mine]])
        best = self._yardstick.best_actions(observations, values)
        losses = np.nanmax(values, axis=1) - values[np.arange(len(actions)), actions]
        wrong = losses >= self._yardstick.least_mistake
        columns = actions[wrong].tolist(), best[wrong].tolist(), losses[wrong].tolist()
        self._counts.update(zip(map(np.ndarray.tobytes, observations[wrong]), *columns, strict=True))


def weak_points(
    yardstick: Yardstick, agent: AgentFactory, opponent: AgentFactory, games: int, seed: int
) -> list[WeakPoint]:
    """The agent's few mistakes that gave away most in all, by the yardstick, in its games against the opponent."""
    rules, counts = yardstick.rules, Counter[_Mistake]()
    watchers = [partial(_MistakeCounter, yardstick, counts)]
    with progress.bar("Looking for mistakes", games) as update:
        Match(rules, versus(rules, agent, opponent), games, seed, watchers=watchers).play(update)
    # Positions that differ only in what changes no value, such as the round, are one point.
    found: dict[str, WeakPoint] = {}
    for (seen, action, best, loss), times in sorted(counts.items(), key=lambda it: -it[0][-1] * it[1]):
        observation = np.frombuffer(seen, np.float32)
        text = yardstick.describe_mistake(observation, action, best, loss)
        point = found.get(text) or WeakPoint(text, tuple(observation.tolist()), action, best, loss, 0, games)
        found[text] = replace(point, times=point.times + times)
    return sorted(found.values(), key=lambda point: -point.per_game)[:SHOWN]
