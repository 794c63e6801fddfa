"""The Gymnasium view of one seat of one game."""

from typing import Any

import gymnasium
import numpy as np

from ballyhoo.envs.adapters.gymnasium.seeding import unasked_seed
from ballyhoo.envs.adapters.opponents.seat import SEAT, HasOpponent, LoneSeat, Opponent, check_settable
from ballyhoo.envs.adapters.order import ResetFirstError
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


class SeatEnv(HasOpponent, gymnasium.Env[Any, Any]):
    """Play `player_0`, whose place in the turn order is random, with `opponent` in every other seat.

    Args:
        rules: The rules of the game.
        opponent: What builds the actor of the other seats, or a pool from which each is drawn.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action forfeits the game, or raises and leaves it as it was.

    Attributes:
        action_names: The actions, by index.
        observation_names: The entries of an observation, by index.

    Raises:
        InputError: If an argument is not valid.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    seat: LoneSeat

    def __init__(
        self, rules: Rules, opponent: Opponent, render_mode: str | None = None, on_illegal: OnIllegal = "forfeit"
    ) -> None:
        self.rules, self.metadata = rules, render_metadata(rules)
        self.render_mode = check_render_mode(rules, render_mode)
        self.action_names = rules.action_names
        self.observation_names = rules.observation_names
        self.observation_space: gymnasium.Space[Any] = observation_box(rules)
        self.action_space = action_choice(rules)
        self.seat = LoneSeat(rules, 1, opponent, on_illegal=on_illegal)
        self._dealt = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Deal a new game, and play on to this seat's first decision.

        Args:
            seed: Fixes the deal, the dice and the opponent's choices. Without one, it goes on to its next game, or
                draws a seed from an `np_random` that you have assigned.
            options: `first`, `rolls` and `hands` script the game. Any other key is ignored.

        Returns:
            The observation, and an info with `action_mask`, `money` and `illegal_move`.

        Raises:
            InputError: If the seed or the script is not valid.
        """
        self.seat.reset(unasked_seed(self, not self._dealt) if seed is None else seed, options)
        self._dealt = True
        super().reset(seed=None if seed is None else int(seed))
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Take an action, and play on to this seat's next decision.

        Args:
            action: An index into `action_names`.

        Returns:
            The observation, the reward, `terminated`, `truncated` and the info. The reward has all that this seat was
            paid since its last step, whoever's move paid it.

        Raises:
            InputError: If it has not been reset, or the action is outside the space or, with `on_illegal="raise"`,
                masked out. The game is left as it was.
        """
        if not self._dealt:
            raise ResetFirstError("step")
        reward = self.seat.play(action_index(action, len(self.action_names)))
        (observation, info), status = self._observe(), self.seat.batch.lone.status[0]
        return observation, reward, status == _OVER, status == _TRUNCATED, info

    def action_masks(self) -> np.ndarray:
        """The legal actions, as sb3-contrib asks for them.

        Returns:
            (actions,) bool. In a finished game one is still set, so that no mask is empty.
        """
        return self.seat.observe()[1][0].astype(bool)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Set an attribute, as Gymnasium's wrappers and vector environments do.

        Args:
            name: The attribute, such as `opponent`.
            value: Its new value.
            force: Whether to set one that does not exist yet.

        Returns:
            Whether it was set.

        Raises:
            InputError: If it is a rule or a setting that is fixed when the environment is made.
        """
        check_settable(name, self.rules)
        return super().set_wrapper_attr(name, value, force=force)

    def close(self) -> None:
        """Tell an opponent with a memory that the game in progress is abandoned."""
        self.seat.close()

    def render(self) -> Any:
        """Show the table as `player_0` sees it.

        Returns:
            Text for `ansi`, (height, width, 3) uint8 for `rgb_array`, and otherwise None. `human` prints it.
        """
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
