"""The Gymnasium view of one seat of one game."""

from typing import Any

import gymnasium
import numpy as np

from ballyhoo.envs.adapters.order import ResetFirstError
from ballyhoo.envs.adapters.seat import SEAT, HasOpponent, LoneSeat, Opponent
from ballyhoo.envs.adapters.spaces import action_choice, action_index, observation_box
from ballyhoo.envs.engine.batch import OnIllegal
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.rendering.render import (
    RENDER_FPS,
    RENDER_MODES,
    check_render_mode,
    render,
    render_metadata,
    table_html,
)
from ballyhoo.envs.rules import Rules

_OVER, _TRUNCATED = Status.OVER.value, Status.TRUNCATED.value


class SeatEnv(HasOpponent, gymnasium.Env[np.ndarray, Any]):
    """Play `player_0`, whose place in the turn order is random, with `opponent` in every other seat."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    seat: LoneSeat

    def __init__(
        self, rules: Rules, opponent: Opponent, render_mode: str | None = None, on_illegal: OnIllegal = "forfeit"
    ) -> None:
        self.rules, self.metadata = rules, render_metadata(rules)
        self.render_mode = check_render_mode(rules, render_mode)
        self.action_names = rules.action_names
        self.observation_names = rules.observation_names
        self.observation_space = observation_box(rules)
        self.action_space = action_choice(rules)
        self.seat = LoneSeat(rules, 1, opponent, on_illegal=on_illegal)
        self._dealt = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.seat.reset(seed, options)
        self._dealt = True
        super().reset(seed=None if seed is None else int(seed))
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._dealt:
            raise ResetFirstError("step")
        reward = self.seat.play(action_index(action, len(self.action_names)))
        (observation, info), status = self._observe(), self.seat.batch.lone.status[0]
        return observation, reward, status == _OVER, status == _TRUNCATED, info

    def action_masks(self) -> np.ndarray:
        """(actions,) bool: the legal actions, as sb3-contrib asks for them."""
        return self.seat.observe()[1][0].astype(bool)

    def close(self) -> None:
        self.seat.close()

    def render(self) -> Any:
        """The table as `player_0` sees it."""
        return render(self.seat.batch.records[0], self.rules, SEAT, self.render_mode)

    def _repr_html_(self) -> str | None:
        return table_html(self.seat.batch.records[0], self.rules, SEAT) if self._dealt else None

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        if (game := self.seat.batch.lone).status[0]:
            (observation,), (mask,) = self.seat.observe()
        else:
            observation, mask = game.observation.copy(), game.mask.copy()
        forfeited = 1 if game.forfeited[0] == SEAT else 0
        return observation, {"action_mask": mask, "money": game.money[SEAT], "illegal_move": forfeited}
