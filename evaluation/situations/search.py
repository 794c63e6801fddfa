"""Find a short rule, of a few ranges of features, that picks out where two agents differ in one way.

A rule's *purity* is the share of its decisions in which the agents do differ in that way. Its merit is the weight of
the differences that it covers, less for lower purity: steeply while its description is not mostly true, and then
gently. So one flaw stays one rule, and several habits are not blurred into one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

# By a feature's name, its least and greatest value. Each is None if the range is open there.
Rule = dict[str, tuple[int | None, int | None]]

MOST_FEATURES = 3
# The share of decisions from which a description counts as mostly true.
MOSTLY = 0.7
# A further feature, or a second end to a range, must raise the merit by this share. Short rules are easier to read.
_FOR_A_FEATURE, _FOR_AN_END = 0.06, 0.02
_MOST_LEVELS, _FIRST_TRIED = 200, 6


def covered(rule: Rule, features: Mapping[str, np.ndarray]) -> np.ndarray:
    """(N,) bools: whether each decision fits the rule."""
    fits = np.ones(len(next(iter(features.values()))), bool)
    for name, (low, high) in rule.items():
        if low is not None:
            fits &= features[name] >= low
        if high is not None:
            fits &= features[name] <= high
    return fits


@dataclass(frozen=True)
class _Levels:
    """A feature's values as levels from 0, with the least and the greatest value at each."""

    of_decisions: np.ndarray
    least: np.ndarray
    greatest: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "_Levels":
        distinct, places = np.unique(values, return_inverse=True)
        step = -(-len(distinct) // _MOST_LEVELS)
        ends = np.minimum(np.arange(step, len(distinct) + step, step), len(distinct)) - 1
        return cls(places // step, distinct[::step], distinct[ends])


class Search:
    """A search among some decisions.

    Args:
        features: (N,) values by name.
        flows: (N,) 1 where the agents differ in the way that is sought, -1 where they differ the other way, and else 0.
        weights: (N,) what each decision adds to the worth of a rule that covers it.
    """

    def __init__(self, features: Mapping[str, np.ndarray], flows: np.ndarray, weights: np.ndarray) -> None:
        self._features, self._flows, self._weights = features, flows.astype(float), weights.astype(float)
        self._levels = {name: _Levels.of(values) for name, values in features.items() if np.ptp(values)}

    def merit(self, rule: Rule) -> float:
        fits = covered(rule, self._features)
        return float(_merit(self._weights[fits].sum(), self._flows[fits].sum(), fits.sum()))

    def best_rule(self) -> Rule:
        """The best rule found, with its most telling feature first."""
        everywhere = np.arange(len(self._flows))
        firsts = sorted(self._levels, key=lambda name: -self._best_range(name, everywhere)[0])[:_FIRST_TRIED]
        rules = [self._improved({name: self._best_range(name, everywhere)[1]}) for name in firsts]
        best = max([{}, *rules], key=self._net_merit)
        return dict(sorted(best.items(), key=lambda item: self.merit(_without(best, item[0]))))

    def most_telling(self, rule: Rule, but: list[str]) -> str | None:
        """The feature, `but` for some, that would best narrow the rule."""
        rows = np.flatnonzero(covered(rule, self._features))
        varied = [name for name in self._levels if name not in but and np.ptp(self._features[name][rows])]
        return max(varied, key=lambda name: self._best_range(name, rows)[0], default=None)

    def _net_merit(self, rule: Rule) -> float:
        ends = sum(low != high and None not in (low, high) for low, high in rule.values())
        return self.merit(rule) / (1 + _FOR_A_FEATURE) ** len(rule) / (1 + _FOR_AN_END) ** ends

    def _improved(self, rule: Rule) -> Rule:
        """The rule, after adding, dropping or refitting one feature at a time for as long as that helps."""
        while True:
            tried = [rule]
            for name in rule:
                rest = _without(rule, name)
                tried += [rest, rest | {name: self._best_range(name, np.flatnonzero(covered(rest, self._features)))[1]}]
            if len(rule) < MOST_FEATURES and (new := self.most_telling(rule, list(rule))):
                tried.append(rule | {new: self._best_range(new, np.flatnonzero(covered(rule, self._features)))[1]})
            best = max(tried, key=self._net_merit)
            if best is rule:
                return {name: ends for name, ends in rule.items() if ends != (None, None)}
            rule = best

    def _best_range(self, name: str, rows: np.ndarray) -> tuple[float, tuple[int | None, int | None]]:
        """The range of one feature that best narrows these decisions, with its merit."""
        levels = self._levels[name]
        own = levels.of_decisions[rows]
        totals = [np.bincount(own, it, len(levels.least)) for it in (self._weights[rows], self._flows[rows], None)]
        seen = np.flatnonzero(totals[-1])
        running = [np.concatenate([[0], np.cumsum(total[seen])]) for total in totals]
        # By the first and the last level in the range.
        merits = np.triu(_merit(*(sums[None, 1:] - sums[:-1, None] for sums in running)))
        is_closed = ~np.eye(len(seen), dtype=bool)
        is_closed[0] = is_closed[:, -1] = False
        first, last = np.unravel_index(np.where(is_closed, merits / (1 + _FOR_AN_END), merits).argmax(), merits.shape)
        # One level alone keeps both its ends: `round 2 or later` would claim rounds in which the choice never came up.
        is_alone = first == last and len(seen) > 1
        low = None if first == 0 and not is_alone else int(levels.least[seen[first]])
        high = None if last == len(seen) - 1 and not is_alone else int(levels.greatest[seen[last]])
        return float(merits[first, last]), (low, high)


def _merit(weight: np.ndarray, flow: np.ndarray, count: np.ndarray) -> np.ndarray:
    purity = np.maximum(flow, 0) / np.maximum(count, 1)
    return np.maximum(weight, 0) * np.sqrt(purity) * np.minimum(purity / MOSTLY, 1) ** 2


def _without(rule: Rule, name: str) -> Rule:
    return {key: ends for key, ends in rule.items() if key != name}
