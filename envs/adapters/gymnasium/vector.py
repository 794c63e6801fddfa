"""The native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ballyhoo.core.errors import InputError, choose, whole_number
from ballyhoo.envs.adapters.gymnasium.seeding import unasked_seed
from ballyhoo.envs.adapters.opponents.seat import SEAT, HasOpponent, Opponent, Seat, check_settable
from ballyhoo.envs.adapters.order import ResetFirstError
from ballyhoo.envs.adapters.spaces import action_choice, observation_box
from ballyhoo.envs.engine.batch import OnIllegal
from ballyhoo.envs.engine.chance import Seeds, seeds_by_game
from ballyhoo.envs.rendering.render import check_render_mode, render, render_metadata
from ballyhoo.envs.rules import Rules


def read_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """One of Gymnasium's modes, which may be given by its value."""
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(choose("autoreset_mode", mode, (it.value for it in AutoresetMode)))


def step_limit(max_episode_steps: int | None) -> int | None:
    """The limit once checked, or None. For Gymnasium, -1 is no limit too."""
    return None if max_episode_steps in (None, -1) else whole_number("max_episode_steps", max_episode_steps, 1)


class SeatVectorEnv(HasOpponent, VectorEnv):
    """`num_envs` games on the batch engine, playing `player_0` in each against `opponent`.

    One seed serves all games: each has its own streams, from the seed and its index. With a list of seeds, each game is
    that of a single environment with its seed.
    """

    def __init__(
        self,
        rules: Rules,
        num_envs: int,
        opponent: Opponent,
        render_mode: str | None = None,
        on_illegal: OnIllegal = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        deals: int | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        autoreset_mode = read_autoreset_mode(autoreset_mode)
        self.seat = Seat(rules, num_envs, opponent, on_illegal=on_illegal, deals=deals, apart=True)
        self.rules = rules
        self.num_envs = num_envs
        self.render_mode = check_render_mode(rules, render_mode)
        self.metadata = render_metadata(rules) | {"autoreset_mode": autoreset_mode}
        self.action_names = rules.action_names
        self.observation_names = rules.observation_names
        self.single_observation_space = observation_box(rules)
        self.single_action_space = action_choice(rules)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.max_episode_steps = step_limit(max_episode_steps)
        self._dealt = False
        self._reported, self._steps = np.zeros(num_envs, bool), np.zeros(num_envs, np.int64)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return self.metadata["autoreset_mode"]

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        """Deal all games again, or those that `options["reset_mask"]` marks."""
        rows = None
        if options and "reset_mask" in options:
            if np.shape(options["reset_mask"]) != (self.num_envs,):
                raise InputError(f"reset_mask must have one entry for each of the {self.num_envs} environments.")
            rows = np.flatnonzero(options["reset_mask"])
        self.seat.reset(unasked_seed(self, not self._dealt) if seed is None else seed, options, rows)
        given = [it for it in seeds_by_game(seed, self.num_envs) or [seed] if it is not None]
        super().reset(seed=int(given[0]) if given else None)
        dealt = slice(None) if rows is None else rows
        self._reported[dealt], self._steps[dealt], self._dealt = False, 0, True
        if self.render_mode == "human":
            self.render()
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._dealt and np.shape(actions) == (self.num_envs,):  # Any other shape has an error of its own.
            raise ResetFirstError("step")
        if self.max_episode_steps:
            # Only now, since a game at the limit is reported as it stood, with its legal moves.
            self.seat.batch.truncate(np.flatnonzero(self._reported))
        rewards, terminated, truncated = self.seat.step(actions)
        if self.max_episode_steps:
            self._steps += 1
            truncated |= self._steps >= self.max_episode_steps
        mode, final = self.autoreset_mode, {}
        if mode == AutoresetMode.NEXT_STEP and self._reported.any():
            terminated[self._reported] = truncated[self._reported] = False
            self._steps[self._reported] = 0
            self.seat.reset(rows=np.flatnonzero(self._reported))
        self._reported = done = terminated | truncated
        if mode == AutoresetMode.SAME_STEP and done.any():
            observations, info = self._observe(done)
            last = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(done):
                last[row] = observations[row]
            final = {"final_obs": last, "_final_obs": done.copy(), "final_info": info, "_final_info": done.copy()}
            self._reported, self._steps[done] = np.zeros_like(done), 0
            self.seat.reset(rows=np.flatnonzero(done))
        if self.render_mode == "human":
            self.render()
        observations, info = self._observe()
        return observations, rewards, terminated, truncated, info | final

    def action_masks(self) -> np.ndarray:
        """(N, actions) bool: the legal actions."""
        return self.seat.observe()[1].astype(bool)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As `SyncVectorEnv.call`, for `action_masks`, `render`, `set_opponent` and the games' shared attributes."""
        if name == "get_wrapper_attr":
            return self.get_attr(*args)
        if name == "has_wrapper_attr":
            return (hasattr(self, *args),) * self.num_envs
        if name == "set_wrapper_attr":
            self.set_attr(args[0], [args[1]] * self.num_envs)
            return (True,) * self.num_envs
        name = {"observation_space": "single_observation_space", "action_space": "single_action_space"}.get(name, name)
        if name in ("action_masks", "render", "set_opponent"):
            results = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if results is None else tuple(results)
        if callable(value := getattr(self, name)) and name != "opponent":
            raise InputError(f"The games have no `{name}` of their own. Call it on the vector environment.")
        return (value,) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        """As `SyncVectorEnv.set_attr`. The games share their attributes, so a list must give them all one value."""
        check_settable(name, self.rules)
        if isinstance(values, list | tuple):
            if len(values) != self.num_envs or any(it is not values[0] and it != values[0] for it in values):
                raise InputError(f"These environments share their {name}, so give one value for all {self.num_envs}.")
            values = values[0]
        setattr(self, name, check_render_mode(self.rules, values) if name == "render_mode" else values)

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium closes an environment as it is deleted, even one that could not be built.
        if hasattr(self, "seat"):
            self.seat.close()

    def render(self) -> Any:
        """Each table as `player_0` sees it."""
        if self.render_mode is None:
            return (None,) * self.num_envs
        return tuple(render(game, self.rules, SEAT, self.render_mode) for game in self.seat.batch.records)

    def _observe(self, present: np.ndarray | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        observations, masks = self.seat.observe()
        info = {"action_mask": masks, "money": self.seat.money, "illegal_move": self.seat.forfeited}
        present = np.ones(self.num_envs, bool) if present is None else present
        return observations, info | {f"_{key}": present.copy() for key in info}
