"""The value of a game under perfect play: the figures of `ballyhoo solve`."""

from dataclasses import dataclass
from typing import Any

from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import MAX_DEALS
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table, Worded
from ballyhoo.evaluation.stats.tally import Estimate, across
from ballyhoo.solvers.yardstick import Hand, Openings
from ballyhoo.solvers.yardsticks import exact_solver

_OPENINGS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Solved(Shown):
    """The start of a game under perfect play.

    Attributes:
        rules: The rules that were solved.
        openings: The value of the game, or of each sampled deal, and the best first moves.
        seed: The seed of any sampled deals.
    """

    rules: Rules
    openings: Openings
    seed: int

    @property
    def value(self) -> float:
        """The opener's score, or one player's expected final money."""
        return float(self.openings.values.mean())

    @property
    def estimate(self) -> Estimate | None:
        """The value with its interval, if it is a mean over sampled deals. Otherwise it is exact."""
        return across(self.openings.values.tolist()) if self.openings.sampled else None

    @property
    def meaning(self) -> str:
        """What `value` is, in words."""
        wins = exact_solver(self.rules).objective == "win"
        return "the opener's score" if wins else f"expected final {self.rules.money_name}"

    @property
    def notes(self) -> list[str]:
        """What a reader of the value should know."""
        return [f"Optimal play {note}."] if (note := exact_solver(self.rules).note) else []

    def blocks(self) -> list[str | Table]:
        """The solution as paragraphs and tables."""
        moves, what = list(self.openings.moves.items())[:_OPENINGS_SHOWN], f"{self.rules.summary()}, {self.meaning}"
        head, table = f"{what} under perfect play: {self.value:.5f}.", Table(["opening", "value"], moves, digits=5)
        if self.estimate:
            sample = f"{len(self.openings.values):,} deals with seed {self.seed}"
            head = f"{what}: {self.estimate.text()} (95% interval over {sample})."
            table = Table(
                ["best opening", "share of deals"], [[move, Worded.of(share, ".1%")] for move, share in moves]
            )
        return [head, table, *(f"Note: {note}" for note in self.notes)]

    def to_json(self) -> dict[str, Any]:
        """The solution as `solve --json` prints it."""
        sampled, figure = self.estimate, "share_of_deals" if self.estimate else "value"
        return {
            **self.rules.to_dict(changed_only=True),
            "value": self.value,
            "meaning": self.meaning,
            "exact": not sampled,
            **({"ci95": sampled.ci95, "deals": len(self.openings.values), "seed": self.seed} if sampled else {}),
            "openings": [{"move": move, figure: value} for move, value in self.openings.moves.items()],
            "notes": self.notes,
        }


def solved(rules: Rules, hand: Hand | None = None, deals: int | None = None, seed: int = 0) -> Solved:
    """Solve the game: where there are cards, for this hand or else for sampled deals."""
    if not rules.has_deal and (hand is not None or deals is not None):
        raise InputError(f"{rules.title} has no cards, so a hand or a number of deals does not apply.")
    if hand is not None and deals is not None:
        raise InputError("Give a hand or a number of deals, not both.")
    deals = whole_number("deals", DEFAULT_DEALS if deals is None else deals, 1, MAX_DEALS)
    return Solved(rules, exact_solver(rules).openings(hand, deals, whole_number("seed", seed, 0)), seed)
