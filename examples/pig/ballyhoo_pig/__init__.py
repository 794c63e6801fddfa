"""Pig, the folk dice game, as a plug-in for Ballyhoo."""

from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from ballyhoo.authoring import Agent, Baselines, Feature, Game, Kernel, Presets, Rules, View
from ballyhoo_pig import kernel


class PigRules(Rules):
    """Two players take turns to `roll` one die as often as they dare. Each roll adds to the turn's total, but a 1
    loses that total and ends the turn. `hold` banks the total and ends the turn.

    The first whose score and turn total reach the goal wins.
    """

    game: ClassVar[str] = "pig"
    title: ClassVar[str] = "Pig"
    money_name: ClassVar[str] = "points"

    goal: int = Field(100, ge=2, le=1000, description="Points that win")
    max_rounds: int = Field(200, ge=1, le=10_000, description="Rounds after which a game is truncated")

    @property
    def players(self) -> int:
        return 2

    @property
    def action_names(self) -> tuple[str, ...]:
        return "roll", "hold"

    def features(self) -> list[Feature]:
        return [
            Feature("score", "Points banked", (("me", "rival"),), high=self.goal + kernel.SIDES, unit=self.goal),
            Feature("turn_total", "Points at stake in this turn", high=self.goal, unit=16),
            Feature("my_move", "The decision is mine"),
        ]

    def pack(self) -> np.ndarray:
        return np.array([(self.goal, self.max_rounds)], [("goal", "i4"), ("max_rounds", "i4")])


class HoldAt20(Agent):
    """Rolls until 20 points are at stake."""

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(self.read(observations, "turn_total") < 20, kernel.ROLL, kernel.HOLD)


GAME = Game(
    PigRules,
    Kernel(kernel.RECORD, kernel.start, kernel.legal, kernel.act, kernel.observe),
    [
        Baselines({"heuristic": HoldAt20}),
        Presets(Path(__file__).parent / "presets"),
        View(turn_lines=lambda scene: [f"At stake: {scene.game['turn_total']}"] * scene.live),
    ],
)
