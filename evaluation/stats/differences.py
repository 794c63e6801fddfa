"""Comparing learners by their seeds: differences, ratios across tasks, and the chance that one seed beats another.

A percentile bootstrap of five seeds is far too narrow, so the bootstrap here gives only a variance. Intervals are then
Student's, with Welch and Satterthwaite's degrees of freedom.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, exp, inf, isfinite, log, sqrt

import numpy as np
from scipy.special import ndtri, stdtrit

from ballyhoo.evaluation.stats.tally import Estimate

RESAMPLES = 2000
_Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Uncertain:
    """A sum of independent terms. `errors` holds the variance of each, with its degrees of freedom."""

    value: float
    errors: tuple[tuple[float, float], ...]

    def __add__(self, other: "Uncertain") -> "Uncertain":
        return Uncertain(self.value + other.value, self.errors + other.errors)

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return self + other.times(-1)

    def times(self, factor: float) -> "Uncertain":
        return Uncertain(self.value * factor, tuple((variance * factor**2, free) for variance, free in self.errors))

    @property
    def variance(self) -> float:
        return sum(variance for variance, _ in self.errors)

    def estimate(self, comparisons: float = 1) -> Estimate:
        """The value with its 95% interval, which with Bonferroni's correction holds for that many at once."""
        if not isfinite(self.variance):
            return Estimate(self.value, -inf, inf)
        spread = sum(variance**2 / free for variance, free in self.errors)
        level = 1 - 0.025 / comparisons
        quantile = float(stdtrit(self.variance**2 / spread, level) if spread else ndtri(level))
        reach = quantile * sqrt(self.variance)
        return Estimate(self.value, self.value - reach, self.value + reach)

    def exponential(self) -> Estimate:
        """For a logarithm, the figure itself."""
        logarithm = self.estimate()
        if not logarithm.ci95 or logarithm.high > 100:
            return Estimate(exp(logarithm.mean), -inf, inf)
        return Estimate(exp(logarithm.mean), exp(logarithm.low), exp(logarithm.high))


def mean_of(seeds: Sequence[Estimate]) -> Uncertain:
    """The mean of a figure that each seed has."""
    values = np.array([seed.mean for seed in seeds])
    if len(values) == 1:
        return Uncertain(float(values[0]), ((inf, 1),))
    if not np.ptp(values):
        # Seeds that agree exactly are one agent on the same games, and then those games are all the doubt there is.
        return Uncertain(float(values[0]), ((((seeds[0].high - seeds[0].low) / (2 * _Z)) ** 2, inf),))
    return Uncertain(float(values.mean()), ((float(values.var(ddof=1)) / len(values), len(values) - 1),))


def gap_between(low: Estimate, high: Estimate, comparisons: float) -> Estimate:
    """How far one figure is above another, as one of that many comparisons. The two may share their games."""
    low, high = low.one_of(comparisons), high.one_of(comparisons)
    return Estimate(high.mean - low.mean, high.low - low.high, high.high - low.low)


def regret_finding(regrets: Mapping[str, Estimate]) -> str:
    """A sentence on the agents with the least regret and the most, if they differ beyond noise; or else nothing."""
    if len(regrets) < 2:
        return ""
    best, *_, worst = sorted(regrets, key=lambda name: regrets[name].mean)
    least, most = regrets[best], regrets[worst]
    if not gap_between(least, most, comb(len(regrets), 2)).low > 0:
        return ""
    return f"{best} has less regret than {worst}: {least.text(4)} a game, against {most.text(4)}."


def log_mean_of(seeds: Sequence[Estimate], floor: float) -> Uncertain:
    """The logarithm of that mean, which counts as at least `floor`, with its variance from a bootstrap of the seeds."""
    mean, count = mean_of(seeds), len(seeds)
    value, ((variance, free),) = max(mean.value, floor), mean.errors
    if count == 1 or free == inf:
        return Uncertain(log(value), ((variance / value**2, free),))
    # Sorted, and with a fixed generator, so that the same results always give the same interval.
    values = np.sort([seed.mean for seed in seeds])
    means = values[np.random.default_rng(0).integers(count, size=(RESAMPLES, count))].mean(axis=1)
    return Uncertain(log(value), ((float(np.log(means.clip(floor)).var()) * count / (count - 1), free),))


def average(terms: Sequence[Uncertain]) -> Uncertain:
    """The mean of the figures. The mean of logarithms is the logarithm of a geometric mean."""
    return sum(terms[1:], terms[0]).times(1 / len(terms))


def chance_of_less(pairs: Sequence[tuple[Sequence[Estimate], Sequence[Estimate]]]) -> Estimate:
    """How often a seed of the first is below one of the second, as a mean over tasks. A tie counts as a half.

    On a task, its variance is at most that of as many coin tosses as the smaller side has seeds. The interval is
    Wilson's for that many, and so is on the wide side.
    """
    shares = [
        float(np.mean(np.sign(np.subtract.outer([it.mean for it in second], [it.mean for it in first])) + 1) / 2)
        for first, second in pairs
    ]
    share, tosses = float(np.mean(shares)), len(pairs) ** 2 / sum(1 / min(map(len, pair)) for pair in pairs)
    pull = _Z**2 / tosses
    centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Estimate(share, (centre - half) / (1 + pull), (centre + half) / (1 + pull)).within(0, 1)
