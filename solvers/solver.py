"""What every game's solver offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from ballyhoo.envs.adapters.spaces import best_legal, one_decision
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules

# One player's cards, as `reset` takes them: {"nouns": [[1, 2], [3], ...], "descriptors": [...]}.
Hand = Mapping[str, Sequence[Sequence[int]]]
NOT_A_DECISION = "An observation is not that of the player to move in a live game under the solver's rules."


@dataclass(frozen=True)
class Openings:
    """The start of the game under perfect play."""

    #: The value for whoever moves first: one exact number, or one for each sampled deal.
    values: np.ndarray
    #: Openings in words, best first. Each has its value or, over sampled deals, the share of them in which it is best.
    moves: dict[str, float]
    sampled: bool = False


class Solver(ABC):
    """Exact values from the mover's observation alone. Building one only checks the rules; it solves on first use.

    Raises `InputError`, with the reason and the limit, for rules that it cannot solve exactly.
    """

    #: What a value is: the mover's `score`, or their expected final `money`.
    objective: ClassVar[str]
    #: The kinds of decision, by which regret is split.
    kinds: ClassVar[tuple[str, ...]]
    #: Completes a sentence that starts with "optimal".
    note: ClassVar[str] = ""
    #: Values closer than this are equal, as far as the arithmetic can tell.
    tolerance: float

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @abstractmethod
    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(N, actions) the mover's value after each action and perfect play from then on; NaN if it is illegal."""

    def action_values(self, observation: Mapping[str, np.ndarray]) -> dict[str, float]:
        """The value of each legal action in one AEC observation, by name, best first."""
        vectors, masks = one_decision(observation)
        values = self.batch_values(vectors, masks)[0]
        ranked = sorted(np.flatnonzero(masks[0]), key=lambda action: -values[action])
        return {self.rules.action_names[action]: float(values[action]) for action in ranked}

    def best_actions(self, observations: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(N,) an action with the best of these values; of several, the most natural one."""
        near_best = values >= np.nanmax(values, axis=1, keepdims=True) - self.tolerance
        return best_legal(self.tie_breaks(observations), near_best)

    @abstractmethod
    def openings(self, hand: Hand | None, deals: int, seed: int) -> Openings:
        """The start of the game. Where there are cards, it is for this hand, or else for that many sampled deals."""

    @abstractmethod
    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Preferences among equally good actions, which broadcast to (N, actions)."""

    @abstractmethod
    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N,) the index in `kinds` of each decision, given the action taken and the best one."""

    @abstractmethod
    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        """A mistake in words."""


@dataclass(frozen=True)
class Solvers(Part):
    """How a game builds its solver."""

    what = "solver"
    exact: Callable[[Any], Solver]


@lru_cache(maxsize=3)
def solver_for(rules: Rules) -> Solver:
    """The exact solver for these rules, with what it has solved so far, or an `InputError` that says why not."""
    return load_game(rules).part(Solvers).exact(rules)
