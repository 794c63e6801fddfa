"""Results with the dice taken out.

A roll's luck is the value after it, less the mean of that value over all rolls, or over fresh ones if those are too
many. Its mean is zero however wrong the values are, so luck is a control variate: a result less any fixed multiple of
its luck is unbiased. The best multiple is near 1 for close matches between good players, and near 0 where one side wins
whatever the dice do.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.evaluation.gaps import GapWatcher
from ballyhoo.evaluation.match import Measure, Watcher
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.solvers.yardstick import WinYardstick, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

LUCK_NOTE = "A luck-adjusted figure estimates the same thing as the counted one, with the luck of the rolls taken out."
# The tables are float32, so even with no variance left, an interval is this wide.
_PRECISION = 1e-5


class LuckWatcher(Watcher):
    """Measures `luck`: the share of the win that the dice gave the subject."""

    def __init__(self, yardstick: WinYardstick, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._yardstick, self._luck = yardstick, np.zeros(batch.num_games)
        # The last step's rows, their records before it, its actions and their values.
        self._last = np.zeros(0, np.int64), batch.records[:0], np.zeros(0, np.int64), np.zeros(0)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        values = self._yardstick.batch_values(self.batch.observations[rows], self.batch.masks[rows])
        self.see_valued(rows, actions, values)

    def see_valued(self, rows: np.ndarray, actions: np.ndarray, values: np.ndarray) -> None:
        """As `see`, for a caller that already has the yardstick's values of these decisions."""
        best = np.zeros(self.batch.num_games)
        best[rows] = np.nanmax(values, axis=1)
        self._add_last_step(best)
        # A forfeit rolls no dice.
        moved = actions != FORFEIT
        rows, actions, values = rows[moved], actions[moved], values[moved]
        self._last = rows, self.batch.records[rows], actions, values[np.arange(len(rows)), actions]

    def measures(self) -> Mapping[str, Measure]:
        self._add_last_step(best=np.zeros(self.batch.num_games))
        return {"luck": self._luck}

    def _add_last_step(self, best: np.ndarray) -> None:
        """A step's luck is known once the position after it has been valued."""
        rows, before, actions, chosen = self._last
        luck = self._yardstick.luck(before, actions, chosen, self.batch.records[rows], best[rows])
        self._luck[rows] += luck[np.arange(len(rows)), self.seats[rows]]


class SolitaireLuckWatcher(GapWatcher):
    """Measures `luck`: the coins beyond what the deal allows, once the subject's regret is taken from that."""

    def measures(self) -> Mapping[str, Measure]:
        deserved = self.first_value - self.losses.sum(axis=0)
        return {"luck": self.batch.money[:, 0] - deserved}


def luck_yardstick(yardsticks: Yardsticks) -> Yardstick:
    """The yardstick for what a match compares: scores, or in solitaire coins."""
    return yardsticks.find("coins" if yardsticks.rules.players == 1 else "win")


def luck_watcher(yardstick: Yardstick) -> Callable[[Batch, np.ndarray], Watcher]:
    """What measures luck by that yardstick."""
    if isinstance(yardstick, WinYardstick):
        return partial(LuckWatcher, yardstick)
    return partial(SolitaireLuckWatcher, yardstick)


def without_luck(counted: Tally, luck: Tally) -> Tally:
    """Each block's result, less a multiple of its luck.

    A block's multiple comes from the other blocks alone, so it is independent of that block's dice, and adds no bias.
    """
    return Tally(counted.sums - _weights(counted, luck.sums) * luck.sums, counted.counts)


def _weights(counted: Tally, luck: np.ndarray) -> np.ndarray:
    """For each block, the least-squares slope of result on luck over all the other blocks, kept within 0 to 1.

    A slope that is hardly clear of noise is shrunk towards 0, since using it would add more variance than it removes.
    """

    def over_others(values: np.ndarray) -> np.ndarray:
        return values.sum() - values

    sums, counts = counted.sums, counted.counts
    other_blocks = np.count_nonzero(counts) - 1
    if other_blocks < 3:
        return np.zeros_like(luck)
    mean = over_others(sums) / over_others(counts)
    covariance = over_others(luck * sums) - mean * over_others(luck * counts)
    result_variance = over_others(sums**2) - 2 * mean * over_others(sums * counts) + mean**2 * over_others(counts**2)
    luck_variance = over_others(luck**2)
    with np.errstate(divide="ignore", invalid="ignore"):
        explained = covariance**2 / (luck_variance * result_variance)
        clear_of_noise = 1 - (1 - explained) / ((other_blocks - 2) * explained)
        weights = covariance / luck_variance * clear_of_noise.clip(0, 1)
    return np.where(np.isfinite(weights) & (result_variance > 1e-9), weights, 0).clip(0, 1)


def adjusted_scores(counted: Tally, luck: Tally) -> Tally:
    """The scores with the luck taken out. If their mean would lie outside 0 to 1, the count is the better estimate."""
    adjusted = without_luck(counted, luck)
    return adjusted if 0 < adjusted.mean < 1 else counted


def adjusted_score(counted: Tally, luck: Tally) -> Estimate:
    """The mean of `adjusted_scores`."""
    adjusted = adjusted_scores(counted, luck)
    if np.array_equal(adjusted.sums, counted.sums):
        return counted.share()
    return adjusted.share().widened(_PRECISION).within(0, 1)


def adjusted_money(counted: Tally, luck: Tally) -> Estimate:
    """The mean money, or the mean difference in it, with the luck taken out."""
    return without_luck(counted, luck).estimate().widened(_PRECISION)


def adjusted_json(figure: Estimate | None, name: str) -> dict[str, Any]:
    """What a match's JSON gains."""
    return {"adjusted": {name: figure.mean, "ci95": figure.ci95}} if figure else {}
