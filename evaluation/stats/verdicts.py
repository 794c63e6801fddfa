"""Whether one learner has less regret than another, by a test that keeps its error rate as people really use it.

Student's test does not, for two reasons. People add seeds until they get an answer, and each look is another chance of
a false one. And a learner may fail in one run of five, so a third of the time five seeds show none of its failures,
and it seems both better and steadier than it is. `python -m benchmarks.verdicts` simulates both.

Every array may have leading axes, so that a simulation runs this very code on thousands of studies at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np
from scipy.special import ndtri, stdtrit

#: A look with n seeds is tested at a level of this over n: half of the 5% at five seeds, and half as much at each
#: doubling. So all the looks together take about 5%, however long seeds are added.
LEVEL_AT_ONE_SEED = 0.125
#: The rule of three: what none of n runs has shown may still befall 3 in n. Each is taken to double the regret.
UNSEEN_FAILURES = 3
#: No seeds are asked for to show a ratio nearer to 1 than this.
LEAST_GAP = log(1.05)
MOST_SEEDS = 10_000
_POWER = float(ndtri(0.8))
# Seeds that agree exactly would leave the degrees of freedom at 0 / 0.
_LEAST_VARIANCE = 1e-30


@dataclass(frozen=True)
class LogMean:
    """The logarithm of a learner's geometric mean over tasks of its mean over seeds.

    Attributes:
        by_task: (..., tasks) the logarithm of each mean.
        spreads: (..., tasks) its variance times its seeds, or 0 for a single seed.
        seeds: (..., tasks) how many seeds each has.
    """

    by_task: np.ndarray
    spreads: np.ndarray
    seeds: np.ndarray

    @classmethod
    def of(cls, tasks: Sequence[np.ndarray], floor: float) -> "LogMean":
        """From each task's (..., seeds) figures, by the jackknife. No mean counts as less than `floor`."""
        logs, spreads = [], []
        for figures in tasks:
            count, total = figures.shape[-1], figures.sum(axis=-1, keepdims=True)
            without_each = np.log(np.maximum((total - figures) / max(count - 1, 1), floor))
            logs.append(np.log(np.maximum(total[..., 0] / count, floor)))
            spreads.append(count * (count - 1) * without_each.var(axis=-1))
        return cls(np.stack(logs, axis=-1), np.stack(spreads, axis=-1), np.array([it.shape[-1] for it in tasks]))

    def only(self, tasks: Sequence[int]) -> "LogMean":
        """These tasks alone."""
        return LogMean(self.by_task[..., tasks], self.spreads[..., tasks], self.seeds[..., tasks])

    def with_at_least(self, seeds: np.ndarray) -> "LogMean":
        """The same means and spreads, as if from that many seeds on any task that has fewer."""
        return replace(self, seeds=np.maximum(self.seeds, seeds[..., None]))


@dataclass(frozen=True)
class Verdict:
    """The logarithm of the ratio of two learners' figures, as one of `pairs` that are all judged at once."""

    first: LogMean
    second: LogMean
    pairs: int = 1
    allows_for_looks: bool = True
    unseen_failures: float = UNSEEN_FAILURES

    @property
    def gap(self) -> np.ndarray:
        """It is below 0 where the first has less."""
        return (self.first.by_task - self.second.by_task).mean(axis=-1)

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The ends of its 95% interval, which are infinite with a single seed."""
        reach, _ = self._reach_and_error(self.first, self.second)
        return self.gap - reach - self._room(self.second), self.gap + reach + self._room(self.first)

    @property
    def sign(self) -> np.ndarray:
        """-1 where the first has less, 1 where the second has, and 0 where these seeds cannot tell."""
        low, high = self.interval
        return (low > 0).astype(int) - (high < 0)

    def only(self, tasks: Sequence[int]) -> "Verdict":
        """On these tasks alone."""
        return replace(self, first=self.first.only(tasks), second=self.second.only(tasks))

    @property
    def gap_to_tell(self) -> np.ndarray:
        """The size of the gap, or `LEAST_GAP` if that is more."""
        return np.maximum(np.abs(self.gap), LEAST_GAP)

    @property
    def seeds_to_tell(self) -> np.ndarray:
        """The seeds that would show a true `gap_to_tell` four times in five. A side that has more keeps them."""
        too_few = np.full(self.gap.shape, min(self.first.seeds.min(), self.second.seeds.min()))
        enough = np.full(self.gap.shape, MOST_SEEDS)
        while (enough - too_few > 1).any():
            middle = (too_few + enough + 1) // 2
            first, second = self.first.with_at_least(middle), self.second.with_at_least(middle)
            reach, error = self._reach_and_error(first, second)
            room = np.where(self.gap < 0, self._room(first), self._room(second))
            tells = reach + room + _POWER * error <= self.gap_to_tell
            too_few, enough = np.where(tells, too_few, middle), np.where(tells, middle, enough)
        return enough

    def _room(self, side: LogMean) -> np.ndarray:
        """How much worse the side may be than it seems, for failures that none of its runs has shown."""
        return self.unseen_failures / side.seeds.sum(axis=-1)

    def _reach_and_error(self, first: LogMean, second: LogMean) -> tuple[np.ndarray, np.ndarray]:
        """Half of Welch's interval, at this look's level shared among the pairs; and the standard error."""
        seeds = np.concatenate([first.seeds, second.seeds], axis=-1)
        variances = np.concatenate([first.spreads, second.spreads], axis=-1) / seeds / first.seeds.shape[-1] ** 2
        variances = np.maximum(variances, _LEAST_VARIANCE)
        freedom = variances.sum(axis=-1) ** 2 / (variances**2 / np.maximum(seeds - 1, 1)).sum(axis=-1)
        error = np.sqrt(variances.sum(axis=-1))
        level = np.minimum(LEVEL_AT_ONE_SEED / seeds.max(axis=-1), 0.025) if self.allows_for_looks else 0.05
        reach = stdtrit(freedom, 1 - level / 2 / self.pairs) * error
        return np.where(seeds.min(axis=-1) > 1, reach, np.inf), error
