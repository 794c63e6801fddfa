"""A position of Circus Divas in readable form."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ballyhoo.core.options import Whole
from ballyhoo.envs.circus_divas.rules import DICE, CircusDivasRules, Phase
from ballyhoo.envs.position import Money, Position, demand

Die = Literal["d4", "d6", "d8", "d10", "d12", "d20"]
Troupe = Annotated[tuple[Die, ...], Field(max_length=24)]


def _listed(counts: np.ndarray) -> list[str]:
    return [die for die, count in zip(DICE, counts, strict=True) for _ in range(count)]


class CircusPosition(Position):
    """`waiting` counts the performers with the same die as the one in a `tantrum` who have yet to roll."""

    round: Whole = Field(ge=0, le=10_000)
    phase: Literal["hiring_first", "hiring_second", "tantrum", "show"]
    extra_show: bool
    troupes: tuple[Troupe, Troupe]
    pool: Troupe
    earned_tonight: tuple[Money, Money]
    tantrum: Die | None
    waiting: Whole = Field(ge=0, le=3)

    @classmethod
    def read_own(cls, game: np.void, rules: CircusDivasRules) -> dict[str, Any]:
        tantrum = game["phase"] == Phase.TANTRUM
        return {
            "round": game["round"],
            "phase": Phase(game["phase"]).name.lower(),
            "extra_show": bool(game["extra_show"]),
            "troupes": [_listed(troupe) for troupe in game["troupe"]],
            "pool": _listed(game["pool"]),
            "earned_tonight": game["earned"].tolist(),
            "tantrum": DICE[game["die"]] if tantrum else None,
            "waiting": game["waiting"] * tantrum,
        }

    def write_own(self, game: np.void, rules: CircusDivasRules) -> None:
        game["troupe"] = [[troupe.count(die) for die in DICE] for troupe in self.troupes]
        game["pool"] = [self.pool.count(die) for die in DICE]
        game["round"], game["phase"], game["extra_show"] = self.round, Phase[self.phase.upper()], self.extra_show
        game["earned"], game["waiting"], game["consoled"] = self.earned_tonight, self.waiting, False
        everyone = game["troupe"].sum(axis=0) + game["pool"]
        demand((everyone == rules.dice_sets).all(), f"the troupes and the pool must hold {rules.dice_sets} of each die")
        demand((self.phase == "tantrum") == (self.tantrum is not None), "only the tantrum phase has a tantrum")
        demand(self.status != "live" or self.phase != "show", "a live game waits only at a hiring or a tantrum")
        demand(self.status != "live" or self.tantrum or not self.extra_show, "an extra show has no hiring")
        if self.tantrum:
            troupe, die = game["troupe"][self.to_move], DICE.index(self.tantrum)
            demand(troupe[die] > self.waiting, f"the mover has too few {self.tantrum}s for this tantrum")
            game["die"], game["to_come"] = die, sum(1 << kind for kind in range(die + 1, len(DICE)) if troupe[kind])
