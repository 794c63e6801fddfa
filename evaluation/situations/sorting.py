"""Sort the decisions in which two agents differ into a few situations.

One agent, the *player*, made the decisions in its own games, and the *other* was asked in the same positions. A *habit*
is a kind of move that one of them makes and the other does not, under a rule. Habits are found on the games of even
blocks, each among the decisions that those before it left. They are measured on the games of odd blocks.

A habit also takes in the decisions under its rule in which the two differ the other way round. So two copies of an
agent that only draw their moves differently cancel out.
"""

import copy
import heapq
from dataclasses import dataclass, replace

import numpy as np

from ballyhoo.envs.catalog import load_game
from ballyhoo.evaluation.situations.decisions import Decisions
from ballyhoo.evaluation.situations.search import Rule, Search, covered
from ballyhoo.evaluation.situations.vocabulary import Vocabulary

MOST_HABITS = 8
# A habit with less than this share of the first one's merit is not worth a row.
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Habit:
    """Under the rule, one of the two makes this kind of move, and the other does not."""

    move: str
    is_players: bool
    rule: Rule


class Differences:
    """Two agents' moves at some decisions, in a game's vocabulary.

    Args:
        decisions: The player's decisions.
        others: (N,) the other agent's move at each.
        tolerance: Values closer than this are equal.

    Attributes:
        features: (N,) values by name.
        player, other, best: For each kind of move, (N,) whether the move of each of these is of that kind.
        is_open: For each kind of move, (N,) whether there is a choice between it and something else.
        gains: (N,) what the other's move gains on the player's. With no values, it is 1 wherever they differ.
        is_measured: (N,) whether a decision is in the half of the games that finding a habit never sees.
    """

    def __init__(self, decisions: Decisions, others: np.ndarray, tolerance: float) -> None:
        self.decisions, self.others, rows = decisions, others, np.arange(len(decisions))
        self.vocabulary = load_game(decisions.rules).part(Vocabulary)
        self.has_values = not np.isnan(decisions.values).all()
        self.gains = (others != decisions.actions).astype(float)
        if self.has_values:
            self.gains = decisions.values[rows, others].astype(float) - decisions.values[rows, decisions.actions]
            self.gains[abs(self.gains) <= tolerance] = 0
        self.is_measured = decisions.blocks % 2 == 1
        parts = [self._read(rows, batch.observations, batch.masks) for rows, batch in decisions.in_batches()]
        self.features, self.player, self.other, self.best, self.is_open = (
            {name: np.concatenate([part[name] for part in tables]) for name in tables[0]}
            for tables in zip(*parts, strict=True)
        )

    def _read(self, rows: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> list[dict[str, np.ndarray]]:
        rules, legal = self.decisions.rules, masks != 0
        kinds = self.vocabulary.moves_of(rules, observations, masks)
        tables = [self.vocabulary.features_of(rules, observations)]
        for actions in self.decisions.actions, self.others, self.decisions.best:
            tables.append({name: kind[np.arange(len(rows)), actions[rows]] for name, kind in kinds.items()})
        is_open = {name: (kind & legal).any(axis=1) & (~kind & legal).any(axis=1) for name, kind in kinds.items()}
        return [*tables, is_open]

    def reversed(self) -> "Differences":
        """The same decisions, as if the other agent had made them and the player had been asked."""
        swapped = copy.copy(self)
        swapped.decisions, swapped.others = replace(self.decisions, actions=self.others), self.decisions.actions
        swapped.player, swapped.other = self.other, self.player
        swapped.gains = -self.gains if self.has_values else self.gains
        return swapped

    def flows(self, move: str, is_players: bool) -> np.ndarray:
        """(N,) 1 where only the habit's owner makes that kind of move, -1 where only the other does, and else 0."""
        flows = self.player[move].astype(np.int8) - self.other[move]
        return flows if is_players else -flows

    def search(self, move: str, is_players: bool, among: np.ndarray) -> Search:
        """A search for the rule of such a habit, among those of these decisions that have the choice."""
        rows = np.flatnonzero(among & self.is_open[move])
        flows = self.flows(move, is_players)[rows]
        features = {name: values[rows] for name, values in self.features.items()}
        return Search(features, flows, self._weights(flows, self.gains[rows]))

    def habits(self) -> list[tuple[Habit, np.ndarray]]:
        """The habits that lose the player most, each with (N,) whether a decision's difference counts towards it."""
        left, found = np.ones(len(self.gains), bool), list[tuple[Habit, np.ndarray]]()
        # Each entry's merit is the most that its habit can have. If it has a rule that is not stale, it has just that.
        queue: list[tuple[float, int, str, bool, Rule, int]] = []
        for is_players in True, False:
            for move in self.player:
                weights = self._weights(self.flows(move, is_players), self.gains)[~self.is_measured]
                heapq.heappush(queue, (-weights.clip(0).sum(), len(queue), move, is_players, {}, -1))
        least = 0.0
        while queue and len(found) < MOST_HABITS and -queue[0][0] > least:
            minus_merit, order, move, is_players, rule, found_before = heapq.heappop(queue)
            if found_before == len(found):
                taken = left & covered(rule, self.features) & (self.flows(move, is_players) != 0)
                found.append((Habit(move, is_players, rule), taken))
                left, least = left & ~taken, least or -minus_merit * _LEAST_SHARE
                heapq.heappush(queue, (minus_merit, order, move, is_players, {}, -1))
            elif (left & ~self.is_measured & self.is_open[move]).any():
                search = self.search(move, is_players, left & ~self.is_measured)
                rule = search.best_rule()
                heapq.heappush(queue, (-search.merit(rule), order, move, is_players, rule, len(found)))
        return found

    def _weights(self, flows: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """A difference the other way round counts against a habit, and never for it."""
        if not self.has_values:
            return flows.astype(float)
        return np.where(flows > 0, gains, np.minimum(gains, 0)) * (flows != 0)
