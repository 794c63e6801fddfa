"""`TurnPPO` and its games, as the trainer of a run."""

from collections.abc import Callable
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback

from ballyhoo.agents.naming.pools import AgentPool
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.tensors import Tensors
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.training.arena import GameArena, SelfPlay, Versus
from ballyhoo.training.learner import Setting
from ballyhoo.training.network.policy_trainer import PolicyTrainer
from ballyhoo.training.network.stock import Network
from ballyhoo.training.ppo.algorithm import TurnPPO
from ballyhoo.training.ppo.learner import Ppo
from ballyhoo.training.ppo.pool_play import PoolPlay


class PpoTrainer(PolicyTrainer):
    """A run that stops within a rollout has learned nothing from it, so its state is that of the rollout's start."""

    def __init__(self, learner: Ppo, setting: Setting) -> None:
        recipe, network, init = learner.recipe, learner.network, learner.init
        self._callbacks = _as_callbacks(learner.callbacks)
        arena = _arena(learner.rules, recipe.num_games, setting.seed, learner.pool)
        activation = init.activation if init and not network else "relu"
        self._ppo = TurnPPO(arena, recipe, setting.seed, learner.device, network or Network, activation)
        super().__init__(setting, arena, self._ppo.policy, taught_by=init.teacher if init else "")
        if init:
            self.module.start_from(init)
        if isinstance(arena, PoolPlay):
            arena.learner = self.trained
        self._note_position()

    def learn(self, go_on: Callable[[], bool]) -> int:
        def at_start_of_rollout() -> bool:
            self._note_position()
            return go_on()

        model, between = self._ppo, _BetweenRollouts(at_start_of_rollout)
        model.set_logger(self.logger)
        if remaining := model.recipe.total_steps - self.steps:
            model.learn(remaining, [between, *self._callbacks], log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
            if between.rollout_is_whole:
                self._note_position()
        return model.num_timesteps

    def position(self) -> Tensors:
        return self._position

    def restore(self, state: Tensors, steps: int) -> None:
        super().restore(state, steps)
        self._ppo.num_timesteps = steps
        self._note_position()

    def _note_position(self) -> None:
        self.steps, self._position = self._ppo.num_timesteps, super().position()


class _BetweenRollouts(BaseCallback):
    """A callback that asks `go_on` before each rollout, and stops the model if the answer is False."""

    def __init__(self, go_on: Callable[[], bool]) -> None:
        super().__init__()
        self._go_on, self._going, self.rollout_is_whole = go_on, True, False

    def _on_rollout_start(self) -> None:
        self._going, self.rollout_is_whole = self._go_on(), False

    def _on_step(self) -> bool:
        return self._going

    def _on_rollout_end(self) -> None:
        self.rollout_is_whole = True


def _arena(rules: Rules, games: int, seed: int, opponents: AgentPool) -> GameArena:
    if opponents.is_self_play:
        return SelfPlay(rules, games, seed)
    deals = conditions(rules, opponents.agents, None)[0]
    if opponents.only:
        return Versus(rules, games, seed, opponents.only.make, deals)
    return PoolPlay(rules, games, seed, opponents, deals)


def _as_callbacks(given: Any) -> list[BaseCallback]:
    """A list of callbacks, from what Stable-Baselines3's `learn` takes: nothing, a callback, a function or a list."""
    if not isinstance(given, list | tuple):
        given = [] if given is None else [given]
    for callback in given:
        if isinstance(callback, type) or not (isinstance(callback, BaseCallback) or callable(callback)):
            raise InputError(f"A callback is a Stable-Baselines3 BaseCallback or a function, not {brief(callback)}.")
    return [callback if isinstance(callback, BaseCallback) else ConvertCallback(callback) for callback in given]
