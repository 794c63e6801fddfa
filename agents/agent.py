"""The base class of every agent."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.envs.adapters.spaces import one_decision
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.imagination import Imaginer
from ballyhoo.envs.rules import Rules


class Agent:
    """Chooses moves from what a player can see. Define either `act` or `act_batch`, and get the other.

    An agent with a memory defines `act_in_games` and `end_games` instead.

    Args:
        rules: The rules that it will play.
        seed: The seed of `rng`.

    Attributes:
        rules: The options in force, with `action_names`, `observation_names` and `layout`.
        rng: The agent's own random generator, apart from the game's streams.
    """

    #: What a reader of this agent's results should know about it.
    note = ""
    #: Whether it must solve each hand, so that long matches should use a fixed set of deals.
    solves_deals = False
    #: Any text that changes whenever its play does, such as a hash of its weights. With none, no result is reused.
    identity: str | None = None

    def __init__(self, rules: Rules, seed: int | None = None) -> None:
        if type(self).act is Agent.act and type(self).act_batch is Agent.act_batch and not self.has_memory:
            raise InputError(f"The agent {type(self).__name__} must define act or act_batch, or else act_in_games.")
        self.rules = rules
        self.rng = np.random.default_rng(seed)

    def act(self, observation: Mapping[str, np.ndarray]) -> int:
        """Choose one legal action.

        Args:
            observation: An AEC observation: `{"observation": (size,) float32, "action_mask": (actions,) int8}`.
        """
        return int(self.act_batch(*one_decision(observation))[0])

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Choose a move in each of many games.

        Args:
            observations: (N, size) float32, each from its mover's point of view.
            masks: (N, actions), nonzero for each legal action.

        Returns:
            (N,) legal actions.
        """
        if type(self).act is Agent.act and self.has_memory:
            raise InputError(f"The agent {type(self).__name__} has a memory, so call its act_in_games, with ids.")
        pairs = zip(observations, masks, strict=True)
        actions = [self.act({"observation": vector, "action_mask": mask}) for vector, mask in pairs]
        return np.array(actions) if actions else np.zeros(0, np.int64)

    def act_in_games(self, observations: np.ndarray, masks: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """As `act_batch`, for an agent with a memory. If it is defined, Ballyhoo calls it in place of `act_batch`.

        Args:
            observations: (N, size) float32, each from its mover's point of view.
            masks: (N, actions), nonzero for each legal action.
            ids: (N,) int64. An id stands for one seat of one game, and is never reused.

        Returns:
            (N,) legal actions.
        """
        return self.act_batch(observations, masks)

    def end_games(self, ids: np.ndarray) -> None:
        """Hear that some games are over or abandoned.

        Args:
            ids: Their ids, as `act_in_games` was given them.
        """

    @property
    def has_memory(self) -> bool:
        """Whether it defines `act_in_games`."""
        return type(self).act_in_games is not Agent.act_in_games

    def plays_as(self, kind: type["Agent"]) -> bool:
        """For Ballyhoo's own use: whether its moves are still those of that class's `act_batch`."""
        return getattr(self.act_batch, "__func__", None) is kind.act_batch and not self.has_memory

    def imagine(self, observation: Any, num_games: int = 1, seed: int | None = None) -> Batch:
        """`num_games` games at the position of an observation, with the unseen cards and the dice drawn afresh.

        The observer is player 0, and is to move. The batch has no autoreset.

        Args:
            observation: An AEC observation or its vector; or N of either, for N runs of `num_games` games.
            num_games: Games for each observation.
            seed: The same seed draws the same cards and dice. By default one is taken from `rng`.

        Returns:
            A batch of those games, one observation's after another's.

        Raises:
            InputError: If an observation is not a decision under these rules, or the game cannot be imagined.
        """
        seed = int(self.rng.integers(2**63)) if seed is None else whole_number("seed", seed, 0)
        return self._imaginer.games(observation, num_games, seed)

    @cached_property
    def _imaginer(self) -> Imaginer:
        return Imaginer(self.rules)

    def read(self, observations: np.ndarray, feature: str) -> np.ndarray:
        """Read a named feature.

        Args:
            observations: (N, size) observations.
            feature: Its name, as the game's page lists it.

        Returns:
            (N, ...) whole numbers, in the game's own units.
        """
        return self.rules.layout.read(observations, feature)
