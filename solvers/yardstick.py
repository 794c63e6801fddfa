"""A yardstick gives the value of every legal move for one objective, and says which values are exact."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.spaces import best_legal, one_decision
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.rules import Rules

# What a value is: the mover's share of the win, or their expected final coins.
Objective = Literal["win", "coins"]
OBJECTIVES: tuple[Objective, ...] = ("win", "coins")

# Solves that a study or a report may start unasked, and those that nobody would notice starting.
QUICK_SECONDS, BRIEF_SECONDS = 150, 20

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


class Yardstick(ABC):
    """The values of moves, from the mover's observation alone: an exact solver, or a fitted expert.

    `ballyhoo.solver` gives one. Building it only checks the rules; it solves on first use.

    Attributes:
        rules: The rules that it values.
        objective: `win` if a value is the mover's share of the win, or `coins` if it is their expected final coins.
        exact: Whether all its values are exact.
        tolerance: Values closer than this are equal, as far as the arithmetic can tell.
    """

    #: The id of the game whose rules it is written for.
    game: ClassVar[str]
    objective: ClassVar[Objective]
    exact: ClassVar[bool] = True
    #: If it is not exact throughout, the part of the game in which it is, such as "the last turn".
    exact_part: ClassVar[str] = ""
    #: The built-in agent that takes its best moves.
    agent_name: ClassVar[str] = "optimal"
    #: Completes a sentence that starts with that agent's name.
    note: ClassVar[str] = ""
    #: Whether it must solve each hand, so that long matches should use a fixed set of deals.
    solves_deals: ClassVar[bool] = False
    #: The kinds of decision, by which regret is split.
    kinds: ClassVar[tuple[str, ...]]
    tolerance: float
    #: What its class was given beside the rules.
    arguments: tuple[Hashable, ...] = ()
    #: Text that changes whenever its values do.
    identity = "exact"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @classmethod
    def shared(cls, rules: Rules, *arguments: Hashable) -> Self:
        """The one that this process last built from these arguments, with all that it has solved, or else a new one."""
        note_help(Help.SOLVER)
        return _last_built(cls, rules, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the yardstick without its tables: another process builds its own."""
        return self.shared, (self.rules, *self.arguments)

    @abstractmethod
    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The mover's value after each action, if everyone then plays by this yardstick.

        Args:
            observations: (N, size) float32, each as its mover sees it.
            masks: (N, actions), nonzero for each legal action.

        Returns:
            (N, actions) values, with NaN for an illegal action.

        Raises:
            InputError: If an observation is not a decision under these rules.
        """

    def action_values(self, observation: Mapping[str, np.ndarray]) -> dict[str, float]:
        """The value of each legal action in one decision.

        Args:
            observation: The mover's AEC observation, with its `action_mask`.

        Returns:
            The values by action name, best first.
        """
        vectors, masks = one_decision(observation)
        values = self.batch_values(vectors, masks)[0]
        ranked = sorted(np.flatnonzero(masks[0]), key=lambda action: -values[action])
        return {self.rules.action_names[action]: float(values[action]) for action in ranked}

    def best_actions(self, observations: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The moves that this yardstick's agent makes.

        Args:
            observations: (N, size) observations.
            values: What `batch_values` gave for them.

        Returns:
            (N,) an action with the best value; of several, the most natural one.
        """
        near_best = values >= np.nanmax(values, axis=1, keepdims=True) - self.tolerance
        return best_legal(self.tie_breaks(observations), near_best)

    def is_exact(self, observations: np.ndarray) -> np.ndarray:
        """(N,) bools: whether each decision has exact values, and not estimates.

        Args:
            observations: (N, size) observations.
        """
        return np.full(len(observations), self.exact)

    def can_value(self, observations: np.ndarray) -> bool:
        """Whether it has values for all these decisions. Only an expert that was never fitted lacks any."""
        return True

    @property
    def is_ready(self) -> bool:
        """Whether it can value a match with no solve first."""
        return False

    def solve_seconds(self, deals: int) -> float:
        """Roughly the processor time that a match on that many deals must spend solving, if nothing is cached."""
        return 0.0

    def is_quick(self, deals: int) -> bool:
        """Whether that is short enough to start unasked, as a report or a balance study does."""
        return self.solve_seconds(deals) <= QUICK_SECONDS

    @property
    def unit(self) -> str:
        """What tables call a value."""
        return "score" if self.objective == "win" else self.rules.money_name

    def amount(self, value: float) -> str:
        """A difference in value, with its unit. A point is a hundredth of a win."""
        return f"{100 * value:.2f} points" if self.objective == "win" else f"{value:.2f} {self.rules.money_name}"

    @property
    def least_mistake(self) -> float:
        """A smaller loss is too small for `amount` to show, and is not called a mistake."""
        return max(1e-4 if self.objective == "win" else 1e-2, self.tolerance)

    def openings(self, hand: Hand | None, deals: int, seed: int) -> Openings:
        """The start of the game. Where there are cards, it is for this hand, or else for that many sampled deals."""
        raise InputError("Only an exact solver gives the value of the game.")

    def lost_to_round_limit(self, games: np.ndarray) -> np.ndarray:
        """(N, players) what each player's position was worth when a game was truncated, less what they were given.

        Where values know nothing of the round limit, this is the part of a result that neither dice nor moves explain.
        """
        return np.zeros((len(games), self.rules.players))

    @abstractmethod
    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Preferences among equally good actions, which broadcast to (N, actions)."""

    @abstractmethod
    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N,) the index in `kinds` of each decision, given the action taken and the best one."""

    @abstractmethod
    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        """A mistake in words."""


@lru_cache(maxsize=4)
def _last_built(kind: Any, rules: Rules, *arguments: Hashable) -> Any:
    return kind(rules, *arguments)


class WinYardstick(Yardstick):
    """A yardstick of the mover's share of the win. Its own methods read whole records, so they are not for agents."""

    objective = "win"

    def chances(self, games: np.ndarray, best: np.ndarray) -> np.ndarray:
        """(N, players) everyone's expected share, given the mover's best value in those games that are live."""
        won = games["winners"][:, None] >> np.arange(self.rules.players) & 1
        chances = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
        live = games["status"] == Status.LIVE
        if live.any():
            movers = np.eye(self.rules.players)[games["player"][live]]
            chances[live] = movers * best[live, None] + self.rivals_parts(games[live]) * (1 - best[live, None])
        return chances

    def luck(
        self, before: np.ndarray, actions: np.ndarray, chosen: np.ndarray, after: np.ndarray, best: np.ndarray
    ) -> np.ndarray:
        """(N, players) what the dice of one step gave everyone: the value after them, less its mean over all rolls.

        `chosen` is the value of each of the `actions` that were taken, and `best` the next mover's best value.
        """
        # `chosen` is a mean of values without the round limit, so a truncated game must be valued without it too.
        reached = self.chances(after, best) + self.lost_to_round_limit(after)
        return self.shared_out(before, reached[np.arange(len(after)), before["player"]] - chosen)

    def shared_out(self, games: np.ndarray, gained: np.ndarray) -> np.ndarray:
        """(N, players) what each mover gains, and so what their rivals lose."""
        return gained[:, None] * (np.eye(self.rules.players)[games["player"]] - self.rivals_parts(games))

    def rivals_parts(self, games: np.ndarray) -> np.ndarray:
        """(N, players) how the mover's rivals divide what the mover does not win."""
        return (1 - np.eye(self.rules.players)[games["player"]]) / (self.rules.players - 1)
