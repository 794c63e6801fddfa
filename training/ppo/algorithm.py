"""Masked PPO for turn-based games. Stable-Baselines3's `learn` alternates `collect_rollouts` and `train`."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule, update_learning_rate
from stable_baselines3.common.vec_env import unwrap_vec_normalize

from ballyhoo.agents.learned.modules import ACTIVATION_MODULES, seeded
from ballyhoo.agents.learned.own_network import NetworkClass, network_class
from ballyhoo.configs.recipe import Recipe
from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.training.arena import MultiSeatVecEnv
from ballyhoo.training.network.building import build_network
from ballyhoo.training.network.passes import passes_for
from ballyhoo.training.network.rollout import Rollout, by_decision
from ballyhoo.training.network.stock import MaskedPolicy, Network
from ballyhoo.training.ppo.losses import LOSSES, loss_gradient
from ballyhoo.training.sb3.internals import OnPolicyBase

# The share of a run over which the head start fades, so that the policy settles under the true rules.
_HEAD_START_LASTS = 0.6
# Settings of Stable-Baselines3 that TurnPPO has no use for, at the only values that it allows.
_FIXED = {"max_grad_norm": np.inf, "use_sde": False, "rollout_buffer_kwargs": {}}


class TurnPPO(OnPolicyBase):
    """One policy plays all of the learner's seats in a `MultiSeatVecEnv`.

    A rollout's randomness comes from the seed and the rollout's number, so on the CPU a run resumes exactly.
    `policy` is `Network`, a subclass of it, or the class of any module that is built from the rules.
    """

    policy: MaskedPolicy  # type: ignore[assignment]
    rollout_buffer: Rollout  # type: ignore[assignment]
    unsaved = ("_passes",)

    def __init__(
        self,
        env: MultiSeatVecEnv,
        recipe: Recipe | None = None,
        seed: int = 0,
        device: str = "cpu",
        policy: type[Network] | NetworkClass = Network,
        activation: str = "relu",
        **from_load: Any,
    ) -> None:
        self.recipe = recipe = recipe or Recipe()
        self.run_seed = seed
        if isinstance(policy, str):
            raise InputError(
                f"TurnPPO's policy is a class: Network, a subclass or your own module, not {brief(policy)}."
            )
        self.seats, self._rules = getattr(env, "seats", 1), getattr(env, "rules", None)
        super().__init__(
            network_class(policy),
            env,
            learning_rate=LinearSchedule(recipe.learning_rate, 0.0, 1.0),
            n_steps=recipe.rollout_steps,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy_bonus,
            vf_coef=recipe.value_weight,
            max_grad_norm=np.inf,
            use_sde=False,
            sde_sample_freq=-1,
            policy_kwargs={} if activation == "relu" else {"activation_fn": ACTIVATION_MODULES[activation]},
            device=device,
            supported_action_spaces=(spaces.Discrete,),
            **from_load,
        )

    def set_up(self) -> None:
        # `load` sets whatever it is given.
        unused = [name for name, value in _FIXED.items() if getattr(self, name) != value]
        if self.policy_kwargs.keys() - {"activation_fn"}:
            unused.append("policy_kwargs")
        if unused:
            raise InputError(f"TurnPPO has no use for {unused[0]}. Its settings are those of its recipe.")
        # A recipe from an older zip lacks the newer keys.
        self.recipe = Recipe.parse(vars(self.recipe))
        self.set_random_seed(self.seed)
        network: Any = self.policy_class
        both_spaces = self.observation_space, self.action_space
        self.policy = build_network(
            network, both_spaces, self._rules, self.recipe, self.run_seed, self.device, **self.policy_kwargs
        )
        self._passes = passes_for(self.policy, max(self.n_envs, self.recipe.minibatch), self.recipe.threads)
        self._make_room()

    def _make_room(self) -> None:
        self.seats = getattr(self.env, "seats", self.seats)
        size, actions = spaces.flatdim(self.observation_space), spaces.flatdim(self.action_space)
        self.rollout_buffer = Rollout(self.n_steps, self.n_envs, self.seats, size, actions)

    @staticmethod
    def checked_env(env: Any) -> Any:
        """The environment, unless a wrapper changes its observations, which the learner takes from the games."""
        changed = unwrap_vec_normalize(env) or env.observation_space != env.unwrapped.observation_space
        if changed or not hasattr(env, "movers"):
            raise InputError(
                "TurnPPO trains on SelfPlay or Versus from ballyhoo.training.arena, with their observations unchanged. "
                "For any other environment, use MaskablePPO."
            )
        return env

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        super().set_env(env, force_reset)
        self._make_room()

    def set_random_seed(self, seed: int | None = None) -> None:
        """Seed the moves to come, and the games from their next reset."""
        super().set_random_seed(seed)
        self.run_seed = self.run_seed if seed is None else seed

    def collect_rollouts(  # type: ignore[override]
        self, env: MultiSeatVecEnv, callback: BaseCallback, rollout: Rollout, n_rollout_steps: int
    ) -> bool:
        """Play `n_rollout_steps` decisions in every game. Returns False if a callback stopped it."""
        callback.on_rollout_start()
        number = self.num_timesteps // (n_rollout_steps * env.num_envs)
        self._rng = np.random.default_rng(derive_seed(self.run_seed, "moves", number))
        progress = self.num_timesteps / self.total_timesteps
        with seeded(derive_seed(self.run_seed, "playing", number)):
            head_start = self.recipe.head_start * max(1 - progress / _HEAD_START_LASTS, 0)
            env.begin_rollout(number, head_start, self.recipe.late_start)
            return self._play(env, callback, rollout, n_rollout_steps)

    def _play(self, env: MultiSeatVecEnv, callback: BaseCallback, rollout: Rollout, n_rollout_steps: int) -> bool:
        self._passes.attach()
        forward = torch.no_grad()(self._passes.forward)
        for step in range(n_rollout_steps):
            # Callbacks read these names from their `locals`.
            outputs = rollout.decide(step, env, forward, self._rng)
            actions = rollout.actions[step]
            new_obs, rewards, dones, infos = env.step(actions)
            rollout.record(step, env, rewards, dones)
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
        rollout.finish(env, forward)
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        """Improve the policy on the last rollout."""
        self.policy.set_training_mode(True)
        with seeded(derive_seed(self.run_seed, "learning", self.num_timesteps)):
            self._improve()
        self.policy.set_training_mode(False)

    def _improve(self) -> None:
        rollout, recipe, optimizer = self.rollout_buffer, self.recipe, self.policy.optimizer
        warmed_up = min(self.num_timesteps / recipe.warmup, 1) if recipe.warmup else 1
        rate = self.lr_schedule(self.progress_remaining) * warmed_up
        update_learning_rate(optimizer, rate)
        self.logger.record("train/learning_rate", rate)
        entropy_bonus = np.interp(self.progress_remaining, (0, 1), (recipe.final_entropy_bonus, self.ent_coef))

        advantages, returns, known = rollout.estimates(self.gamma, self.gae_lambda)
        advantages = (advantages - advantages[known].mean()) / (advantages[known].std() + np.float32(1e-8))

        # Neighbours in a rollout come from different games, so a slice is as good as a shuffle, and copies nothing.
        columns = by_decision(
            rollout.observations, known, rollout.masks, rollout.actions, rollout.log_probs, advantages, returns
        )
        weights, losses = (recipe.clip_range, entropy_bonus, self.vf_coef), np.zeros(1, LOSSES)
        starts = np.arange(0, known.size, recipe.minibatch)
        last_has_one_row = starts[-1] == known.size - 1
        if last_has_one_row and self.policy.needs_two_rows:
            starts[-1] -= 1
        self._passes.attach()
        for _ in range(recipe.epochs):
            for start in self._rng.permutation(starts):
                observations, *decisions = (column[start : start + recipe.minibatch] for column in columns)
                outputs = self._passes.forward(observations)
                self._passes.backward(loss_gradient(outputs, *decisions, *weights, losses))  # type: ignore[call-arg]
                optimizer.step()

        self.count_updates(recipe.epochs)
        for name in LOSSES.names or ():
            self.logger.record(f"train/{name}", float(losses[name][0]) / (int(known.sum()) * recipe.epochs))

    def predict(  # type: ignore[override]
        self,
        observation: np.ndarray,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, None]:
        """The action for an observation or a batch of them, as MaskablePPO gives it. Pass the masks."""
        return self.policy.choose(observation, action_masks, deterministic), None
