"""Results with the dice taken out.

A roll's luck is the value after it, less the exact mean of that value over all rolls. Its mean is zero however wrong
the values are, so a result less its luck is unbiased. The better the values, the less it varies.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.factory import AgentFactory
from ballyhoo.envs.adapters.actors import DEFAULT_DEALS
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import Measure, Watcher, results
from ballyhoo.evaluation.regret import RegretWatcher
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.solvers.judges import solver_for, win_solver

LUCK_NOTE = "A luck-adjusted figure is an unbiased estimate of the plain one, less what each roll was worth."
# The tables are float32, so even with no variance left, an interval is this wide.
_PRECISION = 1e-5


class LuckWatcher(Watcher):
    """Measures `adjusted`: the subject's score less its luck."""

    def __init__(self, judge: ValueNetworks | None, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._solver, self._luck = win_solver(batch.rules, judge), np.zeros(batch.num_games)
        # The last step's rows, their records before it, and the values of its actions.
        self._last = np.zeros(0, np.int64), batch.records[:0], np.zeros(0)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        values = self._solver.batch_values(self.batch.observations[rows], self.batch.masks[rows])
        best = np.zeros(self.batch.num_games)
        best[rows] = np.nanmax(values, axis=1)
        self._settle(best)
        self._last = rows, self.batch.records[rows], values[np.arange(len(rows)), actions]

    def measures(self) -> Mapping[str, Measure]:
        self._settle(np.zeros(self.batch.num_games))
        return {"adjusted": np.asarray(results(self.batch, self.seats)["score"]) - self._luck}

    def _settle(self, best: np.ndarray) -> None:
        rows, before, chosen = self._last
        luck = self._solver.luck(before, chosen, self.batch.records[rows], best[rows])
        self._luck[rows] += luck[np.arange(len(rows)), self.seats[rows]]


class SolitaireLuckWatcher(RegretWatcher):
    """Measures `adjusted`: the money less its luck, which is the best that the deal allows less the regret."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(solver_for(batch.rules), batch, seats)

    def measures(self) -> Mapping[str, Measure]:
        return {"adjusted": self._first - self._losses.sum(axis=0)}

    def examples(self) -> list[tuple[float, Any]]:
        return []


def luck_watcher(rules: Rules, judge: AgentFactory | None) -> Callable[[Batch, np.ndarray], Watcher]:
    """What adjusts a match under these rules. Raises `InputError` if they have no values."""
    if rules.players == 1:
        solver_for(rules)
        return SolitaireLuckWatcher
    win_solver(rules, networks := judge.networks if judge else None)
    return partial(LuckWatcher, networks)


def adjusted(tally: Tally) -> Estimate:
    """The mean of a luck-adjusted tally. Single games can lie outside 0 to 1, so its interval is Student's."""
    found = tally.estimate()
    return Estimate(found.mean, found.low - _PRECISION, found.high + _PRECISION)


def adjusted_json(figure: Estimate | None, name: str) -> dict[str, Any]:
    """What a match's JSON gains."""
    return {"adjusted": {name: figure.mean, "ci95": figure.ci95}} if figure else {}


def pool_for_luck(rules: Rules, deals: int | None) -> int | None:
    """Solitaire's values come from solving each hand, so its hands must come from a pool."""
    return deals or (DEFAULT_DEALS if rules.players == 1 and rules.has_deal else None)
