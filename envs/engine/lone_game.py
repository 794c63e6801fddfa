"""A batch of one game, in plain numbers. For one game, indexing and dispatch would cost more than the rules."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ballyhoo.envs.engine.compiling import bind
from ballyhoo.envs.engine.record import NOBODY

if TYPE_CHECKING:
    from ballyhoo.envs.engine.batch import Batch


class LoneGame:
    """Live views of the batch's one row. `mover`, `status` and `forfeited` each have one entry."""

    def __init__(self, batch: "Batch") -> None:
        self._batch, self._actions = batch, np.zeros(1, np.int64)
        self.observation, self.mask = batch._observations[0], batch._masks[0]
        self._recording = bool(batch._events.size)
        self._action, self._legal = self._actions.data, self.mask.data
        self.mover, self.status, self.forfeited = batch.players.data, batch._ends.data, batch.records["forfeited"].data
        self.money: Any = batch.money[0].data
        self.rewards: Any = batch._rewards[0].data

    def move(self, action: int) -> None:
        """As `step`, for an action that is in the space."""
        batch = self._batch
        if self._legal[action] and not (len(batch._rolls) or self._recording):
            self._action[0] = action
            self._step()
        else:
            batch.step([action])

    def deal(self) -> None:
        """As `reset`, with no seed or script."""
        start, look = self._dealing
        start()
        look()
        self.status[0] = 0
        self._batch._rewards.fill(0)

    @cached_property
    def _dealing(self) -> tuple[Callable[[], None], Callable[[], None]]:
        batch = self._batch
        games, loops, seen = (batch.records, batch._packed), batch._untaped, (batch._observations, batch._masks)
        start = bind(loops.start, *games, batch._setup, batch._all)
        return start, bind(loops.look, *games, batch._offsets, batch._all, NOBODY, *seen)

    @cached_property
    def _step(self) -> Callable[[], None]:
        batch = self._batch
        return partial(batch._step, batch._all, self._actions)
