"""PPO as the learner of a run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import Logger

from ballyhoo.agents.policy import Policy
from ballyhoo.agents.pools import AgentPool
from ballyhoo.configs.recipe import Recipe
from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.training.arena import GameArena, SelfPlay, Versus
from ballyhoo.training.inputs import Inputs
from ballyhoo.training.network import Network
from ballyhoo.training.pool_play import PoolPlay
from ballyhoo.training.ppo import TurnPPO
from ballyhoo.training.run_folder import Run


class PpoLearner(BaseCallback):
    """It is its model's first callback, so it knows where each rollout starts."""

    def __init__(self, run: Run, recipe: Recipe, inputs: Inputs, device: str, callbacks: Any) -> None:
        super().__init__()
        self._callbacks = [it if isinstance(it, BaseCallback) else ConvertCallback(it) for it in _as_list(callbacks)]
        self._arena = _arena(run.rules, recipe.num_games, run.seed, inputs.opponents)
        self._ppo = TurnPPO(self._arena, recipe, run.seed, device, inputs.network or Network)
        if inputs.init:
            self._ppo.policy.start_from(inputs.init)
        if isinstance(self._arena, PoolPlay):
            self._arena.learner = partial(self.trained, "")
        self.module: torch.nn.Module = self._ppo.policy
        self.optimizers: Sequence[torch.optim.Optimizer] = [self._ppo.policy.optimizer]
        self._mark()

    def trained(self, command: str) -> Policy:
        return self._ppo.policy.trained(self._arena.rules, command)

    def learn(self, go_on: Callable[[], bool], logger: Logger) -> int:
        model, self._go_on, self._going = self._ppo, go_on, True
        self._arena.restore(self.games)
        model.num_timesteps = self.steps
        model.set_logger(logger)
        if remaining := model.recipe.total_steps - self.steps:
            model.learn(remaining, [self, *self._callbacks], log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        return model.num_timesteps

    def _mark(self) -> None:
        """A run that stops within a rollout has learned nothing from it, and goes on from its start."""
        self.steps, self.games = self._ppo.num_timesteps, {name: it.copy() for name, it in self._arena.state().items()}

    def _on_rollout_start(self) -> None:
        self._mark()
        self._going, self._whole = self._go_on(), False

    def _on_step(self) -> bool:
        return self._going

    def _on_rollout_end(self) -> None:
        self._whole = True

    def _on_training_end(self) -> None:
        if self._whole:
            self._mark()


def _arena(rules: Rules, games: int, seed: int, opponents: AgentPool) -> GameArena:
    if opponents.is_self_play:
        return SelfPlay(rules, games, seed)
    deals = conditions(rules, opponents.agents, None)[0]
    if opponents.only:
        return Versus(rules, games, seed, opponents.only.make, deals)
    return PoolPlay(rules, games, seed, opponents, deals)


def _as_list(callbacks: Any) -> list[Any]:
    """As `learn` takes them: one callback, a function, or a list of either."""
    given = [] if callbacks is None else list(callbacks) if isinstance(callbacks, list | tuple) else [callbacks]
    if strays := [it for it in given if isinstance(it, type) or not (isinstance(it, BaseCallback) or callable(it))]:
        raise InputError(f"A callback is a Stable-Baselines3 BaseCallback or a function, not {brief(strays[0])}.")
    return given
