"""A batch of one game, in plain numbers. For one game, indexing and dispatch would cost more than the rules."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from ballyhoo.envs.engine.compiling import bind
from ballyhoo.envs.engine.meter import RUNNING
from ballyhoo.envs.engine.raw_games import RawGames
from ballyhoo.envs.engine.record import FORFEIT, NOBODY


class LoneGame:
    """Live views of the one game. `mover`, `status` and `forfeited` each have one entry.

    Args:
        raw: The arrays of a batch of one.
        checked_step: That batch's own `step`, which takes any move that is not plain.
    """

    def __init__(self, raw: RawGames, checked_step: Callable[[list[int]], object]) -> None:
        self._raw, self._checked_step, self._actions = raw, checked_step, np.zeros(1, np.int64)
        self.observation, self.mask = raw.observations[0], raw.masks[0]
        self._recording = bool(raw.events.size)
        self._action, self._legal = self._actions.data, self.mask.data
        self.mover = raw.records["player"].view(np.int8).data
        self.status, self.forfeited = raw.ends.data, raw.records["forfeited"].data
        self.money: Any = raw.records["money"][0, : raw.rules.players].data
        self.rewards: Any = raw.rewards[0].data

    def move(self, action: int) -> None:
        """As `step`, for an action that is in the space, or `FORFEIT`."""
        if action == FORFEIT:
            self._raw.forfeit(self._raw.all_rows)
        elif self._legal[action] and not (len(self._raw.rolls) or self._recording or RUNNING):
            self._action[0] = action
            self._step()
        else:
            self._checked_step([action])

    def deal(self) -> None:
        """As `reset`, with no seed or script."""
        start, look = self._dealing
        start()
        look()
        self.status[0] = 0
        self._raw.rewards.fill(0)

    @cached_property
    def _dealing(self) -> tuple[Callable[[], None], Callable[[], None]]:
        raw = self._raw
        games = raw.records, raw.packed_rules
        start = bind(raw.loops.start, *games, raw.setup, raw.all_rows)
        return start, bind(raw.loops.look, *games, raw.offsets, raw.all_rows, NOBODY, raw.observations, raw.masks)

    @cached_property
    def _step(self) -> Callable[[], None]:
        return partial(self._raw.plain_step, self._raw.all_rows, self._actions)
