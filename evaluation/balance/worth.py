"""What a choice or a card is worth: what a player loses without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import Outcome
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.yardstick import Objective

# What a match's outcome, and a study's JSON, call the result for each objective.
RESULT_NAMES: dict[Objective, str] = {"win": "score", "coins": "money"}


@dataclass(frozen=True)
class Worth:
    """What a player loses without a choice, or without a kind of card.

    Attributes:
        name: The choice, or the kind of card.
        losses: The loss in a game, for each objective that was measured: `win` and `coins`.
        used: For a choice, the share of games in which the player makes it when free to.
        words: For a kind of card, the words on its cards.
        plan: For a choice whose loss was found by play, how the player adapted to the ban.
    """

    name: str
    losses: Mapping[Objective, Estimate]
    used: Estimate | None = None
    words: Sequence[str] = ()
    plan: str = ""

    @property
    def score(self) -> Estimate | None:
        """The share of the win that is lost. None in solitaire, and for a choice of a player that solves for coins."""
        return self.losses.get("win")

    @property
    def money(self) -> Estimate:
        """The final dollars or coins that are lost."""
        return self.losses["coins"]

    def to_json(self) -> dict[str, Any]:
        """This figure's entry in the JSON of a balance study.

        Returns:
            The `name`, any `words` or `plan`, and whichever it has of `score`, `money` and `used`, with `_ci95`.
        """
        document: dict[str, Any] = {"name": self.name}
        if self.words:
            document["words"] = list(self.words)
        if self.plan:
            document["plan"] = self.plan
        return document | estimates_json({"score": self.score, "money": self.money, "used": self.used})


def counted_losses(rules: Rules, whole: Outcome, deprived: Outcome, prefix: str = "") -> dict[Objective, Estimate]:
    """The paired differences between two plays of the same games, in the tallies whose names have this prefix."""

    def difference(name: str) -> Estimate:
        return whole[prefix + name].minus(deprived[prefix + name]).estimate()

    if rules.players == 1:
        return {"coins": difference("money")}
    return {"win": difference("score").within(-1, 1), "coins": difference("money")}
