"""Stable-Baselines3 `VecEnv`s that hold all their games themselves."""

import time
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn, tile_images

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.seat import SEAT, HasOpponent, Opponent, Seat, check_settable
from ballyhoo.envs.adapters.spaces import action_choice, observation_box
from ballyhoo.envs.engine.batch import OnIllegal
from ballyhoo.envs.rendering.render import check_render_mode, render, render_metadata
from ballyhoo.envs.rules import Rules
from ballyhoo.training.sb3.internals import VecEnvBase

# The methods whose result differs from game to game.
_OF_ONE_GAME = ("action_masks", "render")


class NativeVecEnv(VecEnvBase):
    """A `VecEnv` with no inner environments, which answers for each of its games itself."""

    render_mode: str | None = None
    spec: EnvSpec | None = None
    actions: np.ndarray

    def action_masks(self) -> np.ndarray:
        """(N, actions): nonzero for each legal action."""
        raise NotImplementedError

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in _OF_ONE_GAME:
            return [partial(self._call_one, attr_name, row) for row in self._chosen(indices)]
        return [getattr(self, attr_name)] * len(self._chosen(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if not self._chooses_all(indices):
            raise InputError(f"These environments share their attributes, so set {attr_name} on all of them.")
        if attr_name == "np_random":
            raise InputError("These games have no generators of their own. Call seed() on the VecEnv, and reset it.")
        if attr_name == "opponent" and not isinstance(self, HasOpponent):
            raise InputError("The learner's own games have no opponent to change. `ballyhoo.sb3_env` has one.")
        if rules := getattr(self, "rules", None):
            check_settable(attr_name, rules)
            value = check_render_mode(rules, value) if attr_name == "render_mode" else value
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name == "action_masks":
            masks = self.action_masks()
            return list(masks if indices is None else masks[self._chosen(indices)])
        if method_name == "render":
            return [self._render_game(row) for row in self._chosen(indices)]
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "has_wrapper_attr":
            return [self.has_attr(*args)] * len(self._chosen(indices))
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * self.num_envs
        if hasattr(VecEnv, method_name) and method_name != "close":
            raise InputError(f"The games have no `{method_name}` of their own. Call it on the VecEnv.")
        if method_name == "set_opponent" and not self._chooses_all(indices):
            raise InputError("These environments share their opponent, so set it on all of them. It can be a pool.")
        return [getattr(self, method_name)(*args, **kwargs)] * len(self._chosen(indices))

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(self._chosen(indices))

    def _call_one(self, method_name: str, row: int) -> Any:
        return self.env_method(method_name, indices=row)[0]

    def _render_game(self, row: int) -> Any:
        """One game's table in the `render_mode`. The learner's own games have none."""

    def _chooses_all(self, indices: VecEnvIndices) -> bool:
        return len(set(self._chosen(indices))) == self.num_envs

    def _chosen(self, indices: VecEnvIndices) -> list[int]:
        rows = range(self.num_envs)
        if indices is None:
            return list(rows)
        return [rows[indices]] if isinstance(indices, int) else [rows[index] for index in indices]


class SeatVecEnv(HasOpponent, NativeVecEnv):
    """`num_envs` games on the batch engine, playing `player_0` in each against `opponent`.

    Every array that it returns is new, since SB3 stores them after the next step.
    """

    def __init__(
        self,
        rules: Rules,
        num_envs: int,
        opponent: Opponent,
        seed: int | None = None,
        render_mode: str | None = None,
        on_illegal: OnIllegal = "forfeit",
        deals: int | None = None,
    ) -> None:
        self.seat = Seat(rules, num_envs, opponent, seed, on_illegal, deals)
        self.rules = rules
        self.render_mode = check_render_mode(rules, render_mode)
        self.action_names = rules.action_names
        self.observation_names = rules.observation_names
        super().__init__(num_envs, observation_box(rules), action_choice(rules))
        self.metadata: dict[str, Any] = render_metadata(rules)
        self._returns, self._lengths, self._made_at = np.zeros(num_envs), np.zeros(num_envs, np.int64), time.time()
        self._masks = self.seat.observe()[1]

    def reset(self) -> np.ndarray:
        if any(options != self.next_options[0] for options in self.next_options):
            raise InputError("These environments share one script, so give set_options a single dict.")
        self.seat.reset(self.next_seed, self.next_options[0])
        self.forget_seed_and_options()
        self._returns[:] = self._lengths[:] = 0
        self._show()
        return self._observe(dealt=np.arange(self.num_envs))

    def step_wait(self) -> VecEnvStepReturn:
        rewards, terminated, truncated = self.seat.step(self.actions)
        done = terminated | truncated
        # With a mask in each, a step of thousands of games would take far longer.
        infos = [
            {"money": money, "illegal_move": 0, "TimeLimit.truncated": False} for money in self.seat.money.tolist()
        ]
        self._returns += rewards
        self._lengths += 1
        self._show()
        if len(rows := np.flatnonzero(done)):
            self._report_ends(rows, truncated, infos)
            self.seat.reset(rows=rows)
            self._show(rows.tolist())
        return self._observe(dealt=rows), rewards, done, infos

    def action_masks(self) -> np.ndarray:
        return self._masks.astype(bool)

    def close(self) -> None:
        self.seat.close()

    def render(self, mode: str | None = None) -> Any:
        """The tables as `player_0` sees them, tiled in one picture or printed. As text, it is the first game's."""
        mode = check_render_mode(self.rules, mode) or self.render_mode
        games = self.seat.batch.records
        if mode == "rgb_array":
            return tile_images([render(game, self.rules, SEAT, mode) for game in games])
        if mode == "human":
            for game in games:
                render(game, self.rules, SEAT, mode)
            return None
        return render(games[0], self.rules, SEAT, mode)

    def get_images(self) -> list[np.ndarray | None]:
        """A picture of each game's table, as `player_0` sees it."""
        mode = check_render_mode(self.rules, "rgb_array")
        return [render(game, self.rules, SEAT, mode) for game in self.seat.batch.records]

    def _observe(self, dealt: np.ndarray) -> np.ndarray:
        """Look at all the games, and renew the `reset_infos` of those that were just dealt."""
        observations, self._masks = self.seat.observe()
        for row, mask, money in zip(dealt.tolist(), self._masks[dealt], self.seat.money[dealt].tolist(), strict=True):
            self.reset_infos[row] = {"action_mask": mask, "money": money, "illegal_move": 0}
        return observations

    def _render_game(self, row: int) -> Any:
        return render(self.seat.batch.records[row], self.rules, SEAT, self.render_mode)

    def _show(self, indices: VecEnvIndices = None) -> None:
        if self.render_mode == "human":
            self.env_method("render", indices=indices)

    def _report_ends(self, rows: np.ndarray, truncated: np.ndarray, infos: list[dict[str, Any]]) -> None:
        """Tell the infos of these games how they ended, with the statistics that SB3's `Monitor` would add."""
        last, seconds = self.seat.batch.observe(SEAT, rows)[0], round(time.time() - self._made_at, 6)
        facts = (column[rows].tolist() for column in (truncated, self.seat.forfeited, self._returns, self._lengths))
        for row, observation, is_cut, forfeited, total, length in zip(rows.tolist(), last, *facts, strict=True):
            info = infos[row]
            info["terminal_observation"], info["TimeLimit.truncated"] = observation, is_cut
            info["illegal_move"], info["episode"] = forfeited, {"r": total, "l": length, "t": seconds}
        self._returns[rows] = self._lengths[rows] = 0
