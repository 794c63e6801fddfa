"""A situation: a habit that has been measured, in words and with a typical position."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ballyhoo.core.wording import listed
from ballyhoo.envs.adapters.pettingzoo.saved_game import saved_document
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.position import Positions
from ballyhoo.evaluation.situations.decisions import Decisions
from ballyhoo.evaluation.situations.search import MOSTLY, Rule, covered
from ballyhoo.evaluation.situations.sorting import Differences, Habit
from ballyhoo.evaluation.stats.tally import Estimate, Tally

BEST_PLAY = "the best play"
MISTAKES_SHOWN = 5
# A difference that is less usual than this gets its share stated.
_NEARLY_ALWAYS = 0.9
# A situation that is smaller than this would be shown as 0.0000.
_NEGLIGIBLE = 5e-5


@dataclass(frozen=True)
class Situation:
    """Where one agent gives away what another does not.

    Attributes:
        text: The situation and the two choices, in a sentence.
        worse: The agent that loses by it. With no values, it is only the one in whose games it was counted.
        better: The other agent.
        cost: What the worse agent loses by it in one of its games, or None if no values are known.
        per_game: How often in one of those games the two differ so.
        favours_first: In a contrast, whether the better agent is the first.
    """

    text: str
    worse: str
    better: str
    cost: Estimate | None
    per_game: Estimate
    habit: Habit = field(repr=False)
    differences: Differences = field(repr=False, compare=False)
    #: The row of a typical decision among those of `differences`.
    typical: int = field(repr=False)
    favours_first: bool = True

    @property
    def worth(self) -> Estimate | None:
        """What the first agent of a contrast gains by it in a game, which is below 0 where the second is better."""
        return self.cost if self.cost is None or self.favours_first else self.cost.taken_from(0)

    @property
    def size(self) -> float:
        """Its cost, or else how often it comes up."""
        return (self.cost or self.per_game).mean

    @property
    def position(self) -> Batch:
        """A typical position, as a batch of one."""
        return self.differences.decisions.batch(np.array([self.typical]))

    @property
    def example(self) -> str | None:
        """That position as text for `ballyhoo.restore`, or None in a game that cannot be saved."""
        rules = self.differences.decisions.rules
        if not load_game(rules).has(Positions):
            return None
        return json.dumps(saved_document(self.position, [0.0] * rules.players))

    @property
    def how_often(self) -> str:
        """As in `in one game of 6`."""
        times = self.per_game.mean
        return f"in one game of {1 / times:,.0f}" if times < 0.35 else f"{times:.1f} times a game"

    def sentences(self, digits: int = 4) -> str:
        """Its text, how often it comes up, and its cost."""
        costing = f", and costs {self.worse} {self.cost.text(digits)} a game" if self.cost else ""
        return f"{self.text} It comes up {self.how_often}{costing}."

    @property
    def loss(self) -> float:
        """What it costs each time, on average."""
        return self.size / self.per_game.mean

    def to_json(self) -> dict[str, Any]:
        """As a row of `contrast --json`."""
        return {
            "text": self.text,
            "worth": self.worth.mean if self.worth else None,
            "ci95": self.worth.ci95 if self.worth else None,
            **self.per_game.to_json("per_game"),
            "example": self.example,
        }


def situations_in(
    differences: Differences, player: str, other: str, clusters: np.ndarray | None = None
) -> list[Situation]:
    """The situations in which the other's moves are better than the player's, the largest first.

    Args:
        differences: Their moves, in the player's games.
        player: Its name.
        other: The other's name. Every difference from `BEST_PLAY` is a real loss. Any other must be clear of chance,
            allowing for the number of habits that were measured.
        clusters: For each block, the training seed that played it, if intervals are to be across those.
    """
    decisions, habits, found = differences.decisions, differences.habits(), []
    blocks = int(decisions.played.max(initial=0)) + 1
    games = np.bincount(decisions.played, minlength=blocks) * (np.arange(blocks) % 2)

    def tally(values: np.ndarray, rows: np.ndarray) -> Tally:
        return Tally(np.bincount(decisions.blocks[rows], values[rows], blocks), games.astype(float))

    for habit, taken in habits:
        rows, flows = np.flatnonzero(taken & differences.is_measured), differences.flows(habit.move, habit.is_players)
        times = tally(flows, rows)
        size = tally(differences.gains, rows) if differences.has_values else times
        is_real = size.total > 0 if other == BEST_PLAY else size.estimate().one_of(len(habits)).low > 0
        if not (is_real and times.total > 0 and size.mean >= _NEGLIGIBLE):
            continue
        usual = rows[flows[rows] > 0]
        text = _text(differences, habit, usual, times.total, player, other)
        cost = across_clusters(size, clusters) if differences.has_values else None
        if cost and other == BEST_PLAY:
            cost = cost.within(0)
        times_a_game = across_clusters(times, clusters).within(0)
        found.append(
            Situation(text, player, other, cost, times_a_game, habit, differences, _typical(differences, usual))
        )
    return sorted(found, key=lambda situation: -situation.size)


def mistakes_in(parts: Sequence[Decisions], name: str, tolerance: float) -> list[Situation]:
    """An agent's few costliest kinds of mistake: its contrast with the best play."""
    if not sum(map(len, parts)):
        return []
    decisions = Decisions.joined(parts)
    return situations_in(Differences(decisions, decisions.best, tolerance), name, BEST_PLAY)[:MISTAKES_SHOWN]


def across_clusters(tally: Tally, clusters: np.ndarray | None) -> Estimate:
    """A tally's mean, with its interval over its blocks, or else over the `clusters` that those are in."""
    if clusters is None:
        return tally.estimate()
    own = clusters[: len(tally.sums)]
    return Tally(np.bincount(own, tally.sums), np.bincount(own, tally.counts)).estimate()


def move_of(differences: Differences, rows: np.ndarray, is_players: bool) -> str | None:
    """The narrowest kind of move that one of the two alone makes at most of these decisions, if there is one."""
    theirs, rivals = (differences.player, differences.other) if is_players else (differences.other, differences.player)
    shares = {move: (theirs[move][rows] & ~rivals[move][rows]).mean() for move in theirs}
    likeliest = max(shares, key=shares.__getitem__)
    if shares[likeliest] < MOSTLY:
        return None
    true_enough = [move for move in shares if shares[move] >= min(shares[likeliest], _NEARLY_ALWAYS)]
    # Of two that come to the same here, the later is the narrower, as `hires a goon` is after `hires`.
    return min(reversed(true_enough), key=lambda move: theirs[move].sum())


def _text(differences: Differences, habit: Habit, rows: np.ndarray, net: float, player: str, other: str) -> str:
    own, others = (move_of(differences, rows, is_players) for is_players in (True, False))
    if own and others:
        choices = f"{player} {own} and {other} {others}"
    else:
        choices = f"{player} {own} and {other} does not" if own else f"{other} {others} and {player} does not"
    open_to_it = covered(habit.rule, differences.features) & differences.is_open[habit.move] & differences.is_measured
    flows = differences.flows(habit.move, habit.is_players)[open_to_it]
    share = max(flows.sum(), net) / len(flows)
    if share < _NEARLY_ALWAYS:
        choices += f", in {share:.0%} of such choices" if share >= 0.01 else ", in under 1% of such choices"
    text = f"{where(differences, habit.rule) or 'given the choice'}, {choices}."
    return text[0].upper() + text[1:]


def where(differences: Differences, rule: Rule) -> str:
    """The rule in words, as in `in round 1, with 4 or more customers and no police`."""
    phrases = []
    for name, values in differences.features.items():
        if name in rule:
            low, high = rule[name]
            # A range that holds one value is given as that value: `round 3`, not `round 3 or later`.
            low, high = (high, high) if high == values.min() else (low, low) if low == values.max() else (low, high)
            phrases.append(differences.vocabulary.words(name, low, high))
    having = [phrase.removeprefix("with ") for phrase in phrases if phrase.startswith("with ")]
    parts = [phrase for phrase in phrases if not phrase.startswith("with ")]
    if having:
        parts.append(f"with {listed(having)}")
    return ", ".join(parts)


def _typical(differences: Differences, rows: np.ndarray) -> int:
    """The decision in the middle of their cost: half of it is in cheaper ones."""
    ordered = rows[np.argsort(differences.gains[rows], kind="stable")]
    running = differences.gains[ordered].clip(0).cumsum()
    return int(ordered[np.searchsorted(running, running[-1] / 2)])
