"""Fit an expert by value iteration: play with its networks, and move them towards what its search then finds."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np
import torch
from gymnasium import spaces
from scipy.special import expit

from ballyhoo.agents.learned.modules import seeded
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import Expert, ValueNetworks, Weights
from ballyhoo.training.expert.recipe import ExpertRecipe
from ballyhoo.training.learner import Setting
from ballyhoo.training.network.passes import CpuPasses
from ballyhoo.training.network.soap import Soap
from ballyhoo.training.network.stock import Network
from ballyhoo.training.network.trainer import TorchTrainer


class Fitter(TorchTrainer):
    """All of a rollout's randomness comes from the seed and the rollout's number, so a fit can be resumed exactly."""

    def __init__(self, rules: Rules, recipe: ExpertRecipe, setting: Setting) -> None:
        super().__init__(setting)
        self.rules, self.recipe, self.seed = rules, recipe, setting.seed
        self._kind = Expert.of(rules)
        phases, inputs = self._kind.shape(rules)
        with seeded(derive_seed(self.seed, "weights")):
            # With one action, a policy's logit serves as the estimate, and its value goes unused.
            spaces_and_layers = spaces.Box(-1, 1, (inputs,)), spaces.Discrete(1), [recipe.width] * 2
            self._networks = [Network(*spaces_and_layers) for _ in range(phases)]
        self.module = torch.nn.ModuleList(self._networks)
        self.optimizers = [Soap(network.parameters(), recipe.learning_rate) for network in self._networks]
        self._passes = [CpuPasses(network, recipe.minibatch) for network in self._networks]
        self._playing = self.trained()
        self._expert = self._kind(rules, self._playing)

    def trained(self, command: str = "") -> ValueNetworks:
        """The expert as it stands, rounded as its file will be."""
        layers = zip(*(network.export() for network in self._networks), strict=True)
        first, second, last = (_stacked(layer) for layer in layers)
        return ValueNetworks(self.rules, Weights(first, second, last[:, :, 0].copy()), command)

    def learn(self, go_on: Callable[[], bool]) -> int:
        while self.steps < self.recipe.total_steps and go_on():
            self.logger.record("train/value_error", self.improve())
        return self.steps

    def improve(self) -> float:
        """Play one rollout and learn from it. Returns the networks' root mean square error on its targets."""
        recipe, seed = self.recipe, derive_seed(self.seed, "rollout", self.steps)
        for playing, newest in zip(self._playing.weights, self.trained().weights, strict=True):
            playing[:] = newest
        rng = np.random.default_rng(seed)
        rate = recipe.learning_rate * (1 - self.steps / recipe.total_steps)
        games = ceil(recipe.rollout_size / self._kind.positions_a_game(self.rules))
        lessons, squares = self._expert.self_play(games, seed), []
        for (inputs, targets), passes, optimizer in zip(lessons, self._passes, self.optimizers, strict=True):
            if not len(targets):
                continue  # Under some rules a network's kind of position is rare, or never comes.
            optimizer.param_groups[0]["lr"] = rate
            for epoch in range(recipe.epochs):
                for rows in np.array_split(rng.permutation(len(targets)), ceil(len(targets) / recipe.minibatch)):
                    # The gradient of the cross-entropy.
                    errors = np.zeros((len(rows), 2), np.float32)
                    errors[:, 0] = expit(passes.forward(inputs[rows])[:, 0]) - targets[rows]
                    passes.backward(errors / len(rows))
                    optimizer.step()
                    if epoch == 0:
                        squares.append(np.square(errors[:, 0]).mean())
        self.steps += recipe.rollout_size
        return float(np.sqrt(np.mean(squares)))


def _stacked(layer: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """One layer of every network as (networks, inputs + 1, outputs), biases last, rounded to half precision."""
    return np.array([np.vstack([weight.T, bias]) for weight, bias in layer], np.float16).astype(np.float32)
