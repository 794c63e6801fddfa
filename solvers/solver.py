"""What every game's solver offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.spaces import best_legal, one_decision
from ballyhoo.envs.engine.record import Status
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
    """Values from the mover's observation alone. Building one only checks the rules; it solves on first use.

    Raises `InputError`, with the reason and the limit, for rules that it cannot solve.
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

    @property
    def is_ready(self) -> bool:
        """Whether it can price a match with no long solve first."""
        return False

    def is_exact(self, observations: np.ndarray) -> np.ndarray:
        """(N,) whether each decision's values are exact, and not an estimate."""
        return np.ones(len(observations), bool)

    def amount(self, value: float) -> str:
        """A difference in value, with its unit. A point is a hundredth of a win."""
        return f"{100 * value:.2f} points" if self.objective == "score" else f"{value:.2f} {self.rules.money_name}"

    @property
    def least_mistake(self) -> float:
        """A smaller loss is too small for `amount` to show, and is not called a mistake."""
        return max(1e-4 if self.objective == "score" else 1e-2, self.tolerance)

    def openings(self, hand: Hand | None, deals: int, seed: int) -> Openings:
        """The start of the game. Where there are cards, it is for this hand, or else for that many sampled deals."""
        raise InputError("Only an exact solver gives the value of the game.")

    @abstractmethod
    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Preferences among equally good actions, which broadcast to (N, actions)."""

    @abstractmethod
    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N,) the index in `kinds` of each decision, given the action taken and the best one."""

    @abstractmethod
    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        """A mistake in words."""


class WinSolver(Solver):
    """Its values are the mover's share of the win. These methods read whole records, so they are not for agents."""

    objective = "score"

    def chances(self, games: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N, players) everyone's expected share, given the mover's best value in those games that are live."""
        won = games["winners"][:, None] >> np.arange(self.rules.players) & 1
        chances, live = won / np.maximum(won.sum(axis=1, keepdims=True), 1), games["status"] == Status.LIVE
        if live.any():
            rivals, movers = self.rivals_parts(games[live]), np.eye(self.rules.players)[games["player"][live]]
            chances[live] = movers * best[live, None] + rivals * (1 - best[live, None])
        return chances

    def luck(self, before: np.ndarray, chosen: np.ndarray, after: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N, players) what the dice of one step gave everyone: the value after them, less its mean over all rolls.

        `chosen` is the value of the action that was taken, and `best` the next mover's best value.
        """
        gained = self.chances(after, best)[np.arange(len(after)), before["player"]] - chosen
        # The values know nothing of the round limit.
        return self.shared_out(before, gained * (after["status"] != Status.TRUNCATED))

    def shared_out(self, games: np.ndarray, gained: np.ndarray) -> np.ndarray:
        """(N, players) what each mover gains, and so what their rivals lose."""
        return gained[:, None] * (np.eye(self.rules.players)[games["player"]] - self.rivals_parts(games))

    def rivals_parts(self, games: np.ndarray) -> np.ndarray:
        """(N, players) how the mover's rivals divide what the mover does not win."""
        return (1 - np.eye(self.rules.players)[games["player"]]) / (self.rules.players - 1)
