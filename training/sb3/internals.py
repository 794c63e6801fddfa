"""Every private name of Stable-Baselines3 that training uses. tests/training/test_private_names.py checks each.

Its algorithms, policies and environments are extended through names that start with an underscore. These classes give
each a public name, so that a change in the library is a change here alone.
"""

from typing import Any

import torch
from stable_baselines3.common.logger import TensorBoardOutputFormat
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv


class OnPolicyBase(OnPolicyAlgorithm):
    """An on-policy algorithm, whose subclass defines `set_up` and `checked_env`."""

    #: Attributes that `save` leaves out, since `set_up` makes them.
    unsaved: tuple[str, ...] = ()

    def __init__(self, policy: Any, env: Any, _init_setup_model: bool = True, **settings: Any) -> None:
        """`load` turns `_init_setup_model` off, and sets the model up once it has filled in the attributes."""
        super().__init__(policy, env, _init_setup_model=False, **settings)
        if _init_setup_model:
            self._setup_model()

    def set_up(self) -> None:
        """Build the policy and the buffers from the attributes."""
        raise NotImplementedError

    @staticmethod
    def checked_env(env: Any) -> Any:
        """The environment as it is, or a refusal. Nothing is wrapped around it."""
        raise NotImplementedError

    @property
    def total_timesteps(self) -> int:
        """The step at which this call of `learn` will end."""
        return self._total_timesteps

    @property
    def progress_remaining(self) -> float:
        """The share of `learn` left at the last rollout's start. At its end, the last update would get a 0."""
        return self._current_progress_remaining

    def count_updates(self, count: int) -> None:
        self._n_updates += count

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        self.set_up()

    @classmethod
    def _wrap_env(cls, env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> Any:
        return cls.checked_env(env)

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        super()._update_current_progress_remaining(num_timesteps - self.n_steps * self.n_envs, total_timesteps)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *self.unsaved]


class PolicyBase(BasePolicy):
    """A policy, whose subclass defines `actions_for` and `constructor_arguments`."""

    def actions_for(self, observations: torch.Tensor, deterministic: bool) -> torch.Tensor:
        """The actions that `predict` returns."""
        raise NotImplementedError

    def constructor_arguments(self) -> dict[str, Any]:
        """The arguments that `save` keeps for `load`."""
        raise NotImplementedError

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        return self.actions_for(observation, deterministic)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return self.constructor_arguments()


class VecEnvBase(VecEnv):
    """A `VecEnv`, whose `seed` and `set_options` only note what the next `reset` is to use."""

    @property
    def next_seed(self) -> int | None:
        """The seed for the first environment's next `reset`."""
        return self._seeds[0]

    @property
    def next_options(self) -> list[dict[str, Any]]:
        return self._options

    def forget_seed_and_options(self) -> None:
        self._reset_seeds()
        self._reset_options()


class TensorBoardOutput(TensorBoardOutputFormat):
    """The logger's output to TensorBoard, through a `SummaryWriter` of the caller's."""

    def __init__(self, writer: Any) -> None:
        self.writer, self._is_closed = writer, False
