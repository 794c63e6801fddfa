"""The base of the baselines whose choice is one compiled function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.envs.adapters.opponents.actors import FastPath
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.engine.meter import Help, note_help


class Scripted(Agent):
    """A subclass defines `_kernel_and_settings`."""

    @property
    def fast_path(self) -> FastPath | None:
        return FastPath.KERNEL if self.plays_as(Scripted) else None

    def compiled_choice(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """The kernel and its settings, as `FastPath.KERNEL` describes them. Every move asks for them."""
        note_help(Help.BASELINE)
        return self._kernel_and_settings()

    def _kernel_and_settings(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        raise NotImplementedError

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        check_shapes(self.rules, observations, masks)
        seen = np.require(observations, np.float32, ("C", "W")), np.require(masks, np.int8, ("C", "W"))
        kernel, settings = self.compiled_choice()
        kernel(*seen, np.arange(len(masks)), actions := np.empty(len(masks), np.int64), *settings)
        return actions
