"""`TurnPPO` and its games, as the trainer of a run."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback

from ballyhoo.agents.learned.loose_state import load_loose_state, loose_state
from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.pools import AgentPool
from ballyhoo.configs.recipe import Recipe
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.tensors import Tensors, under
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.training.arena import GameArena, SelfPlay, Versus
from ballyhoo.training.learner import Setting
from ballyhoo.training.network.own import ModulePolicy
from ballyhoo.training.network.stock import Network
from ballyhoo.training.network.trainer import TorchTrainer, check_device
from ballyhoo.training.ppo.algorithm import TurnPPO
from ballyhoo.training.ppo.pool_play import PoolPlay


class PpoTrainer(TorchTrainer):
    """A run that stops within a rollout has learned nothing from it, so its state is that of the rollout's start."""

    def __init__(
        self,
        rules: Rules,
        recipe: Recipe,
        setting: Setting,
        opponents: AgentPool,
        network: NetworkClass | None,
        init: Policy | None,
    ) -> None:
        super().__init__(setting)
        check_device(setting.device)
        self._callbacks = _as_callbacks(setting.callbacks)
        self._arena = _arena(rules, recipe.num_games, setting.seed, opponents)
        activation = init.activation if init and not network else "relu"
        self._ppo = TurnPPO(
            self._arena, recipe, setting.seed, setting.device, network or Network, activation=activation
        )
        self._teacher = init.teacher if init else ""
        if init:
            self._ppo.policy.start_from(init)
        if isinstance(self._arena, PoolPlay):
            self._arena.learner = self.trained
        self.module, self.optimizers = self._ppo.policy, [self._ppo.policy.optimizer]
        self._own_module = self._ppo.policy.module if isinstance(self._ppo.policy, ModulePolicy) else None
        self._note_position()

    def trained(self, command: str = "") -> Policy:
        return replace(self._ppo.policy.trained(self._arena.rules, command), teacher=self._teacher)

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

    def state(self) -> Tensors:
        return super().state() | self._position

    def restore(self, state: Tensors, steps: int) -> None:
        super().restore(state, steps)
        if self._own_module is not None:
            load_loose_state(self._own_module, under("loose/", state))
        self._arena.restore(under("arena/", state))
        self._ppo.num_timesteps = steps
        self._note_position()

    def _note_position(self) -> None:
        """Copy whatever playing changes: the games, and anything that a user's module keeps as it plays."""
        self.steps = self._ppo.num_timesteps
        self._position = {f"arena/{name}": array.copy() for name, array in self._arena.state().items()}
        if self._own_module is not None:
            self._position |= {f"loose/{name}": array for name, array in loose_state(self._own_module).items()}


class _BetweenRollouts(BaseCallback):
    """Calls `go_on` before each rollout, and stops the model if that gives False."""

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
    """From what `learn` takes: nothing, one callback, a function, or a list of either."""
    if not isinstance(given, list | tuple):
        given = [] if given is None else [given]
    for callback in given:
        if isinstance(callback, type) or not (isinstance(callback, BaseCallback) or callable(callback)):
            raise InputError(f"A callback is a Stable-Baselines3 BaseCallback or a function, not {brief(callback)}.")
    return [callback if isinstance(callback, BaseCallback) else ConvertCallback(callback) for callback in given]
