"""Bradley-Terry ratings on the Elo scale, with intervals from a bootstrap over blocks of games."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, log
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, ndtri, stdtrit

from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.stats.tally import Estimate, Tally

AVERAGE = 1500.0
RESAMPLES = 1000
_ELO = 400 / log(10)
# Every match is credited with this many games at an equal share, which keeps all ratings finite.
_PRIOR_GAMES = 0.1
# Something that never happened could still have been due this many times, with a chance of one in forty.
_UNSEEN = -log(0.025)


@dataclass(frozen=True)
class Rating(Estimate):
    """An agent that never won, or never lost, has only a bound: `mean` is that bound, and the other end is infinite."""

    @property
    def is_bound(self) -> bool:
        return (self.low == -inf) != (self.high == inf)

    def text(self, digits: int = 0) -> str:
        if not self.is_bound:
            return super().text(digits)
        return f"{'at most' if self.low == -inf else 'at least'} {self.mean:.{digits}f}"

    def to_json(self, name: str) -> dict[str, Any]:
        """The rating in the form of an estimate's JSON, with null for an end that is unbounded."""
        return {name: self.mean, f"{name}_ci95": [None if abs(end) == inf else end for end in (self.low, self.high)]}


def ratings(
    scores: Mapping[tuple[int, int], Tally],
    players: int,
    seed: int = 0,
    adjusted: Mapping[tuple[int, int], Tally] | None = None,
) -> list[Rating]:
    """A rating for each agent, where `scores[i, j]` is agent i's score with agent j in all the other seats.

    An agent of strength s scores s / (s + (players - 1) t) against those of strength t, and 400 points are a factor of
    ten in strength. All tallies have the same blocks, which are resampled together, since matches share their dice.
    If the scores are also given `adjusted` for luck, the ratings go by those; but the count says who never won.
    """
    pairs = np.array(list(scores))
    sums = np.array([tally.sums for tally in (adjusted or scores).values()])
    counts = np.array([tally.counts for tally in scores.values()])
    used = np.flatnonzero(counts.any(axis=0))
    sums, counts = sums[:, used], counts[:, used]
    wins, games = sums.sum(axis=1), counts.sum(axis=1)
    group = _groups(pairs, np.array([tally.total for tally in scores.values()]), games)
    rough = _fit(pairs, wins[None], games[None], players, _PRIOR_GAMES)[0]
    # Only agents that both beat and lose to each other have a finite gap. The largest such group sets the scale.
    core = group == group[max(range(len(group)), key=lambda agent: ((group == group[agent]).sum(), rough[agent]))]

    def elo(wins: np.ndarray, games: np.ndarray, prior: float | np.ndarray) -> np.ndarray:
        strengths = _fit(pairs, wins, games, players, prior)
        return AVERAGE + _ELO * (strengths - strengths[:, core].mean(axis=1, keepdims=True))

    best = elo(wins[None], games[None], _PRIOR_GAMES)[0]
    if len(used) < 2:
        return [Rating(float(value), -inf, inf) for value in best]
    rng = np.random.default_rng(derive_seed(seed, "bootstrap"))
    draws = (np.bincount(rng.integers(len(used), size=len(used)), minlength=len(used)) for _ in range(RESAMPLES))
    resampled = np.array([(np.einsum("mb,b", sums, draw), np.einsum("mb,b", counts, draw)) for draw in draws])
    spread = np.percentile(elo(resampled[:, 0], resampled[:, 1], _PRIOR_GAMES), [2.5, 97.5], axis=0) - best
    # With few blocks a percentile interval is too narrow, by the ratio of the t quantile to the normal one.
    low, high = best + spread * stdtrit(len(used) - 1, 0.975) / ndtri(0.975) * (len(used) / (len(used) - 1)) ** 0.5
    # A whole block is one trial, for all we know, so an unseen win is worth a block's games.
    sweeps = group[pairs[:, 0]] != group[pairs[:, 1]]
    doubt = np.where(sweeps, _UNSEEN * players * games / len(used), _PRIOR_GAMES)
    bounds = elo(wins[None], games[None], doubt)[0]
    found = []
    for agent, bound in enumerate(bounds.tolist()):
        if core[agent]:
            found.append(Rating(float(best[agent]), float(low[agent]), float(high[agent])))
        elif best[agent] < AVERAGE:
            found.append(Rating(bound, -inf, bound))
        else:
            found.append(Rating(bound, bound, inf))
    return found


def _groups(pairs: np.ndarray, wins: np.ndarray, games: np.ndarray) -> np.ndarray:
    """A label for each agent, shared by those that a chain of wins links in both directions."""
    beat = np.zeros((pairs.max() + 1,) * 2, bool)
    beat[tuple(pairs[wins > 0].T)] = True
    beat[tuple(pairs[wins < games, ::-1].T)] = True
    return connected_components(beat, connection="strong")[1]


def _fit(pairs: np.ndarray, wins: np.ndarray, games: np.ndarray, players: int, prior: float | np.ndarray) -> np.ndarray:
    """(samples, agents) most likely log strengths for (samples, matches) results, by Newton's method."""
    agents = np.eye(pairs.max() + 1)
    sides = agents[pairs[:, 0]] - agents[pairs[:, 1]]
    # A luck-adjusted total can stray past the ends.
    wins, games = wins.clip(0, games) + prior / players, games + prior
    strengths = np.zeros((len(wins), len(agents)))
    for _ in range(200):
        chance = expit(strengths @ sides.T - log(players - 1))
        slope = (wins - games * chance) @ sides
        # Adding the same to every strength changes nothing; the 1 pins their sum.
        curvature = (sides.T * (games * chance * (1 - chance))[:, None]) @ sides + 1
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < 1e-7:
            break
    return strengths
