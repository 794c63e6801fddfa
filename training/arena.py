"""The games that the learner trains on: every seat of them in self-play, or one seat against an opponent."""

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.seat import Opponent, Seat
from ballyhoo.envs.adapters.spaces import action_choice, observation_box
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.training.sb3.vec_env import NativeVecEnv


class MultiSeatVecEnv(NativeVecEnv):
    """A `VecEnv` in which the learner has `seats` players in each game, so a step's rewards are (N, seats).

    Its arrays may be overwritten by the next step. An illegal move raises.
    """

    seats = 1
    reward_unit = 1.0

    def movers(self) -> np.ndarray:
        """(N,) which of the learner's seats is to move."""
        raise NotImplementedError

    def observations(self) -> np.ndarray:
        """(N, size) what each mover sees."""
        raise NotImplementedError

    def begin_rollout(self, number: int, head_start: float, late_start: bool = False) -> None:
        """Start a rollout. The share `head_start` of new games get a boost, and with `late_start` skip a round."""


class GameArena(MultiSeatVecEnv):
    """What self-play and play against an opponent share. All that a checkpoint needs is in `batch.records`."""

    def __init__(self, batch: Batch, seed: int) -> None:
        super().__init__(batch.num_games, observation_box(batch.rules), action_choice(batch.rules))
        self.batch, self.rules, self.reward_unit = batch, batch.rules, batch.rules.reward_unit
        self._seed, self._is_fresh = seed, True
        self._infos: list[dict[str, object]] = [{} for _ in range(batch.num_games)]
        self.begin_rollout(0, 0.0)

    def begin_rollout(self, number: int, head_start: float, late_start: bool = False) -> None:
        # Drawn from the rollout's number, so that a resumed run has no generator to restore.
        self._rng = np.random.default_rng(derive_seed(self._seed, "head start", number))
        self._head_start, self._late_start = head_start, late_start and self.rules.has_late_start

    def reset(self) -> np.ndarray:
        """Deal new games. Without a new seed, those that were just dealt or restored are kept."""
        if any(self.next_options):
            raise InputError("Training games cannot be scripted, so they take no options.")
        if self.next_seed is not None:
            self._seed = self.next_seed
            self._deal(derive_seed(self._seed, "train"))
            self.forget_seed_and_options()
        elif not self._is_fresh:
            self._deal(None)
        self._is_fresh = True
        return self.observations()

    def step_async(self, actions: np.ndarray) -> None:
        super().step_async(actions)
        self._is_fresh = False

    def _deal(self, seed: int | None) -> None:
        self.batch.reset(seed)

    def state(self) -> dict[str, np.ndarray]:
        """The games in progress."""
        return {"games": self.batch.records.view(np.uint8)}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from the games that `state` gave."""
        self.batch.put(np.arange(self.num_envs), state["games"].view(self.batch.records.dtype))
        self._is_fresh = True

    def _boost(self, done: np.ndarray) -> None:
        if self._head_start:
            rows = np.flatnonzero(done)
            rows = rows[self._rng.random(len(rows)) < self._head_start]
            games = self.batch.records[rows]
            self.rules.head_start(games, self._rng)
            if self._late_start:
                self.rules.late_start(games, self._rng)
            self.batch.put(rows, games)


class SelfPlay(GameArena):
    """The learner takes every seat."""

    def __init__(self, rules: Rules, num_games: int, seed: int, deals: int | None = None) -> None:
        super().__init__(Batch(rules, num_games, derive_seed(seed, "train"), on_illegal="raise", deals=deals), seed)
        self.seats = rules.players

    def movers(self) -> np.ndarray:
        return self.batch.players

    def observations(self) -> np.ndarray:
        return self.batch.observations

    def action_masks(self) -> np.ndarray:
        return self.batch.masks

    def step_wait(self) -> VecEnvStepReturn:
        self.batch.step(self.actions)
        done = self.batch.done
        self._boost(done)
        return self.batch.observations, self.batch.rewards, done, self._infos


class Versus(GameArena):
    """The learner takes one seat, and a frozen opponent the others."""

    def __init__(self, rules: Rules, num_games: int, seed: int, opponent: Opponent, deals: int | None = None) -> None:
        self.seat = Seat(rules, num_games, opponent, derive_seed(seed, "train"), "raise", deals)
        super().__init__(self.seat.batch, seed)
        self._seen = self.seat.observe()

    def begin_rollout(self, number: int, head_start: float, late_start: bool = False) -> None:
        super().begin_rollout(number, head_start, late_start)
        self.seat.seed_opponent(derive_seed(self._seed, "rollout", number))

    def _deal(self, seed: int | None) -> None:
        self.seat.reset(seed)
        self._seen = self.seat.observe()

    def movers(self) -> np.ndarray:
        return np.zeros(self.num_envs, np.int8)

    def observations(self) -> np.ndarray:
        return self._seen[0]

    def action_masks(self) -> np.ndarray:
        return self._seen[1]

    def step_wait(self) -> VecEnvStepReturn:
        rewards, terminated, truncated = self.seat.step(self.actions)
        done = terminated | truncated
        self.seat.reset(rows=np.flatnonzero(done), once_dealt=lambda: self._boost(done))
        self._seen = self.seat.observe()
        return self._seen[0], rewards[:, None], done, self._infos

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"owed": self.seat.owed}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        super().restore(state)
        self.seat.owed = state["owed"].copy()
        self._seen = self.seat.observe()
