"""What the solver and the expert of Circus Divas both know of a decision: its kind, and a mistake in it in words."""

import numpy as np

from ballyhoo.envs.circus_divas.kernel import PRICE
from ballyhoo.envs.circus_divas.rules import DICE, Action, CircusDivasRules
from ballyhoo.solvers.yardstick import WinYardstick


class CircusYardstick(WinYardstick):
    game = "circus-divas"
    kinds = ("opening", "hiring", "tantrum")
    rules: CircusDivasRules

    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Console, and stop hiring. But an empty circus hires, or it could sit on a sure win for ever."""
        preferences = np.tile([*-PRICE, 0, 1, 0], (len(observations), 1))
        preferences[~self.rules.layout.read(observations, "troupe")[:, 0].any(axis=1), Action.DONE] = -100
        return preferences

    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        return np.where(actions >= Action.CONSOLE, 2, self.rules.layout.read(observations, "round") > 0)

    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        mine, theirs = self.rules.layout.read(observation[None], "money")[0]
        star = DICE[self.rules.layout.read(observation[None], "tantrum")[0].argmax()]
        did = [*(f"hired the {die}" for die in DICE), "passed", f"consoled the {star}", f"released the {star}"]
        better = [*(f"hiring the {die}" for die in DICE), "passing", "consoling", "releasing"]
        return f"with ${mine} against ${theirs}, {did[action]}; {better[best]} was {self.amount(loss)} better"
