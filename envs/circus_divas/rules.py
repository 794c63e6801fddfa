"""Circus Divas: its options, actions and observation layout."""

from enum import IntEnum
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ballyhoo.core.options import Whole
from ballyhoo.envs.layout import Feature
from ballyhoo.envs.rules import Rules

# The performers' dice, smallest first. Each costs $1 a side.
SIDES = (4, 6, 8, 10, 12, 20)
DICE = tuple(f"d{sides}" for sides in SIDES)
# Within this many dollars of the target, or of the rival, an observation has a finer scale as well.
CLOSE = 32
# The most eighths of a night that an observation counts to the target.
FAR = 96


class Action(IntEnum):
    """The actions after the six hires, whose numbers are their dice's places in SIDES."""

    DONE = 6
    CONSOLE = 7
    RELEASE = 8


class Phase(IntEnum):
    HIRING_FIRST = 0
    HIRING_SECOND = 1
    TANTRUM = 2
    SHOW = 3  # never a decision


_PACKED = np.dtype([(name, "i4") for name in ("dice_sets", "start_money", "target", "max_rounds")], align=True)


class CircusDivasRules(Rules):
    """The options of Circus Divas."""

    game: ClassVar[str] = "circus-divas"
    title: ClassVar[str] = "Circus Divas"
    money_name: ClassVar[str] = "dollars"

    dice_sets: Whole = Field(1, ge=1, le=4, description="Sets of six performers in the hiring pool")
    start_money: Whole = Field(10, ge=4, le=999, description="Dollars that each circus starts with; below `target`")
    target: Whole = Field(100, ge=5, le=1000, description="Dollars that end the game")
    max_rounds: Whole = Field(200, ge=1, le=10_000, description="Rounds after which a game is truncated")

    @model_validator(mode="after")
    def _start_below_target(self) -> Self:
        if self.start_money >= self.target:
            raise ValueError(
                f"start_money ({self.start_money}) must be below target ({self.target}). "
                f"The nearest valid start_money is {self.target - 1}"
            )
        return self

    @property
    def players(self) -> int:
        return 2

    @property
    def action_names(self) -> tuple[str, ...]:
        return (*(f"hire {die}" for die in DICE), "done", "console", "release")

    def features(self) -> list[Feature]:
        sets, seats = self.dice_sets, ("me", "rival")
        night = sets * (sum(SIDES) + len(SIDES))
        # Extra shows can go on past the target for as long as the players stay level.
        richest = self.target + self.max_rounds * night
        return [
            Feature("phase", "The decision at hand", (("hiring_first", "hiring_second", "tantrum"),)),
            Feature("my_move", "The decision is mine"),
            Feature("opener", "I am the opener, who performs first"),
            Feature("extra_show", "This is an extra show"),
            Feature("round", "Rounds begun, out of `max_rounds`", high=self.max_rounds, unit=self.max_rounds),
            Feature("money", "Dollars, out of `target`", (seats,), high=richest, unit=self.target),
            Feature("troupe", "Performers hired", (seats, DICE), high=sets),
            Feature("pool", "Performers for hire", (DICE,), high=sets),
            Feature("tantrum", "Who is having the tantrum", (DICE,)),
            Feature("waiting", "Performers with that same die who have yet to roll", high=sets - 1),
            Feature("earned", "Dollars earned so far in tonight's show; 0 while hiring", (seats,), high=night, unit=16),
            Feature("takings", "The gate plus half the troupe's sides: about a night's pay", (seats,), 0, night, 16),
            Feature("nearness", f"Dollars beyond `target` - {CLOSE}, up to {2 * CLOSE}", (seats,), 0, 2 * CLOSE, 16),
            Feature("at_target", "Whether each holds `target` or more", (seats,)),
            Feature(
                "nights",
                f"Whole eighths of a night that each needs to reach `target` at its takings (or at $1); up to {FAR}",
                (seats,),
                high=FAR,
                unit=32,
            ),
            Feature("lead", f"My dollars less the rival's, kept within {CLOSE}", (), -CLOSE, CLOSE, 16),
        ]

    def pack(self) -> np.ndarray:
        return np.array([(self.dice_sets, self.start_money, self.target, self.max_rounds)], _PACKED)
