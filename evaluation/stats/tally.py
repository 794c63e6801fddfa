"""Means with honest 95% intervals, when games share deals or dice and so are not independent."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, isfinite, sqrt
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval, which is unbounded if there is too little data.

    Attributes:
        mean: The estimate.
        low: The interval's lower end.
        high: Its upper end.
    """

    mean: float
    low: float
    high: float

    @property
    def ci95(self) -> list[float] | None:
        """The interval for JSON, which has no infinity."""
        return [self.low, self.high] if isfinite(self.high - self.low) else None

    def side_of(self, value: float) -> int:
        """1 if the whole interval is above `value`, -1 if below, and 0 if the difference is within noise."""
        return int(self.low > value) - int(self.high < value)

    def taken_from(self, whole: float) -> "Estimate":
        """`whole` less this."""
        return Estimate(whole - self.mean, whole - self.high, whole - self.low)

    def within(self, least: float, most: float = inf) -> "Estimate":
        """This, cut to the range in which the truth must lie. An unbounded interval stays so."""
        mean = min(max(self.mean, least), most)
        if not self.ci95:
            return Estimate(mean, self.low, self.high)
        return Estimate(mean, min(max(self.low, least), most), min(max(self.high, least), most))

    def widened(self, margin: float) -> "Estimate":
        """This, with that much more on each side of its interval."""
        return Estimate(self.mean, self.low - margin, self.high + margin)

    def one_of(self, comparisons: float) -> "Estimate":
        """This with Bonferroni's correction, under which that many intervals all hold 95% of the time.

        The highest of many estimates is usually high by luck, so its own interval cannot show that it stands out.
        """
        factor, mean = float(ndtri(1 - 0.025 / comparisons) / ndtri(0.975)), self.mean
        return Estimate(mean, mean - factor * (mean - self.low), mean + factor * (self.high - mean))

    def to_json(self, name: str) -> dict[str, Any]:
        """The mean under `name`, and the interval under `name_ci95`."""
        return {name: self.mean, f"{name}_ci95": self.ci95}

    def text(self, digits: int = 3) -> str:
        """The mean and its interval, as in `0.512 [0.509, 0.515]`."""
        interval = f"[{self.low:.{digits}f}, {self.high:.{digits}f}]" if self.ci95 else "[too few for an interval]"
        return f"{self.mean:.{digits}f} {interval}"


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums and counts by block. Games in different blocks must be independent; those in one block need not be.

    Its size does not grow with the number of games. Tallies over the same blocks can be added and compared.
    """

    sums: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, blocks: np.ndarray, size: int, weights: np.ndarray | None = None) -> "Tally":
        """Tally a value for each game. With `weights`, the mean is the sum of values over the sum of weights."""
        return cls(np.bincount(blocks, values, size), np.bincount(blocks, weights, size).astype(float))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.sums + other.sums, self.counts + other.counts)

    @property
    def total(self) -> float:
        return float(self.sums.sum())

    @property
    def count(self) -> int:
        return round(self.counts.sum())

    @property
    def mean(self) -> float:
        return self.total / float(self.counts.sum()) if self.counts.any() else float("nan")

    def estimate(self) -> Estimate:
        """The mean, with a t interval over the blocks."""
        error, quantile = self._error()
        return Estimate(self.mean, self.mean - quantile * error, self.mean + quantile * error)

    def share(self) -> Estimate:
        """The mean of values from 0 to 1. A Wilson interval at the effective sample size is honest near the ends."""
        mean, (error, quantile) = self.mean, self._error()
        if not isfinite(error):
            return Estimate(mean, 0.0, 1.0)
        if error < 1e-12:
            # Every block agreed. A different block this common would have gone unseen one time in forty.
            unseen = 1 - 0.025 ** (1 / np.count_nonzero(self.counts))
            return Estimate(mean, mean * (1 - unseen), mean + (1 - mean) * unseen)
        pull = quantile**2 * error**2 / (mean * (1 - mean))
        centre, half = mean + pull / 2, sqrt(pull * mean * (1 - mean) + pull**2 / 4)
        return Estimate(mean, (centre - half) / (1 + pull), (centre + half) / (1 + pull))

    def minus(self, other: "Tally") -> "Tally":
        """The paired difference from a tally of the same games."""
        return Tally(self.sums - other.sums, self.counts)

    def over(self, other: "Tally") -> "Tally":
        """The ratio of this total to that of a tally of the same games."""
        return Tally(self.sums, other.sums)

    def _error(self) -> tuple[float, float]:
        """The standard error of a ratio of sums, and the t quantile to multiply it by."""
        blocks = np.count_nonzero((self.counts != 0) | (self.sums != 0))
        if blocks < 2 or not self.counts.sum():
            return inf, 1.0
        spread = float(np.square(self.sums - self.mean * self.counts).sum()) * blocks / (blocks - 1)
        return sqrt(spread) / abs(float(self.counts.sum())), float(stdtrit(blocks - 1, 0.975))


def across(values: list[float]) -> Estimate:
    """The mean of independent results, such as one for each training seed."""
    return Tally(np.array(values, float), np.ones(len(values))).estimate()


def estimates_json(figures: Mapping[str, Estimate | None]) -> dict[str, Any]:
    """Each estimate's `to_json` under its name, in one object. A figure that is None is left out."""
    return {key: value for name, figure in figures.items() if figure for key, value in figure.to_json(name).items()}
