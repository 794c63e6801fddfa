"""How a seller works: how long it pitches, how often it is jailed, and whom it hires."""

from typing import ClassVar

import numpy as np

from ballyhoo.agents.habits import Habits, Topic
from ballyhoo.envs.step_right_up.kernel import GOON, SIX
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, POLICE_FOR_JAIL, Move, StepRightUpRules

_POLICE = tuple(str(police) for police in range(POLICE_FOR_JAIL))


class SellerHabits(Habits):
    rules: StepRightUpRules
    topics: ClassVar = {
        "rolls": Topic("Rolls per pitch", "Rolls a pitch", ("rolls",)),
        "rolling": Topic("When they stop", "Share of choices to roll again", _POLICE, True, "Police so far"),
        "jail": Topic("Jail rate", "Share of turns that end in jail", ("jailed",), True),
        "hires": Topic("Whom they hire", "Hires a game", EMPLOYEES),
    }

    def decided(self, rows: np.ndarray, games: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        slots = 2 * self.rules.rounds
        moves, goons = actions - slots, games["staff"][np.arange(len(games)), games["player"], GOON]
        rolled, police = moves == Move.ROLL, np.maximum(games["dice"][:, SIX] - goons, 0)
        self.count("rolls", rows, 0, 1, rolled)
        self.count(
            "rolling", rows, police, rolled, rolled | ((moves == Move.STOP) & (masks[:, slots + Move.ROLL] != 0))
        )
        self.count("hires", rows, moves - Move.HIRE, 1, (moves >= Move.HIRE) & (moves < Move.DONE))

    def finished(self, games: np.ndarray, seats: np.ndarray) -> None:
        turns = self.rules.rounds
        # The first roll of a pitch is compulsory, so it was never seen as a decision.
        self.counts["rolls"][0] += turns
        self.counts["jail"][0] = games["jailed"][np.arange(len(games)), seats]
        self.counts["rolls"][1] = self.counts["jail"][1] = turns
        self.once_a_game("hires")


HABITS = SellerHabits
