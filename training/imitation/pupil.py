"""Learn from a teacher. The pupil makes more and more of the moves, and so is taught where its own play leads."""

from collections.abc import Callable
from math import ceil, log

import numpy as np
import torch
from stable_baselines3.common.utils import get_device, update_learning_rate

from ballyhoo.agents.learned.modules import seeded
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.training.arena import SelfPlay
from ballyhoo.training.imitation.learner import Imitation
from ballyhoo.training.imitation.teacher import Teacher
from ballyhoo.training.learner import Setting
from ballyhoo.training.network.building import build_network
from ballyhoo.training.network.passes import passes_for
from ballyhoo.training.network.policy_trainer import PolicyTrainer
from ballyhoo.training.network.rollout import Rollout, by_decision, legal_softmax
from ballyhoo.training.network.stock import Network

# The sums that `lesson_gradient` adds to.
LOSSES = np.dtype([(name, "f8") for name in ("expected_regret", "cross_entropy", "value_loss")])
# Where the teacher has no values, the pupil learns its own from the rewards, by this lambda.
_GAE_LAMBDA = 0.8
# Where it has values, this is the first weight of the cross-entropy, beside an expected regret of about 1.
_FIRST_ENTROPY_WEIGHT = 0.3


class Pupil(PolicyTrainer):
    """A rollout's randomness comes from the seed and the rollout's number, so on the CPU a run resumes exactly."""

    def __init__(self, learner: Imitation, setting: Setting) -> None:
        rules, recipe, teacher, network = learner.rules, learner.recipe, learner.teacher, learner.network
        deals = conditions(rules, [teacher], None)[0]
        arena = SelfPlay(rules, recipe.num_games, setting.seed, deals)
        self.recipe, self._teacher = recipe, Teacher(teacher, arena.batch)
        spaces = arena.observation_space, arena.action_space
        policy = build_network(network or Network, spaces, rules, recipe, setting.seed, get_device(learner.device))
        super().__init__(setting, arena, policy, taught_by=teacher.label)
        self._passes = passes_for(policy, max(recipe.num_games, recipe.minibatch + 1), recipe.threads)
        shape = recipe.rollout_steps, recipe.num_games
        self._rollout = Rollout(*shape, rules.players, rules.layout.size, len(rules.action_names))
        self._regrets, self._returns = np.zeros(self._rollout.masks.shape, np.float32), np.zeros(shape, np.float32)

    def learn(self, go_on: Callable[[], bool]) -> int:
        while self.steps < self.recipe.total_steps and go_on():
            seed = derive_seed(self.setting.seed, "rollout", self.steps)
            progress, rng = self.steps / self.recipe.total_steps, np.random.default_rng(seed)
            self._teacher.reseed(seed)
            with seeded(seed):
                known = self._play(self.recipe.pupil_share * progress, rng)
                self._improve(known, progress, rng)
            self.steps += self.recipe.rollout_size
        return self.steps

    def _play(self, pupil_share: float, rng: np.random.Generator) -> np.ndarray:
        """Fill the rollout, its regrets and its returns. The result is (steps, games): whether each return is known."""
        arena, rollout, games = self.arena, self._rollout, np.arange(self.recipe.num_games)
        forward = torch.no_grad()(self._passes.forward)
        for step in range(self.recipe.rollout_steps):
            rollout.decide(step, arena, forward, rng)
            advice = self._teacher.advise()
            self._regrets[step] = advice.regrets
            if advice.returns is not None:
                self._returns[step] = advice.returns
            is_teachers_turn = rng.random(len(games)) >= pupil_share
            moves = np.where(is_teachers_turn & (advice.moves != FORFEIT), advice.moves, rollout.actions[step])
            _, rewards, dones, _ = arena.step(moves)
            rollout.record(step, arena, rewards, dones)
            self._teacher.ended(np.flatnonzero(dones))
        if advice.returns is not None:
            return np.ones(rollout.dones.shape, bool)
        rollout.finish(arena, forward)
        _, self._returns, known = rollout.estimates(gamma=1, gae_lambda=_GAE_LAMBDA)
        return known

    def _improve(self, known: np.ndarray, progress: float, rng: np.random.Generator) -> None:
        recipe, rollout, optimizer = self.recipe, self._rollout, self.module.optimizer
        update_learning_rate(optimizer, recipe.learning_rate * (1 - progress))
        # Expected regret knows which mistakes matter. But it has no gradient where the pupil is sure and wrong, so
        # the cross-entropy leads at first. A teacher with no values gives only that.
        regret_weight, entropy_weight = 0.0, 1.0
        if self._teacher.yardstick:
            regret_weight = 1 / max(float(self._regrets[rollout.masks != 0].mean()), 1e-9)
            entropy_weight = _FIRST_ENTROPY_WEIGHT * (1 - progress) ** 2
        columns = by_decision(rollout.observations, rollout.masks, self._regrets, self._returns, known)
        weights, losses = (regret_weight, entropy_weight, recipe.value_weight), np.zeros(1, LOSSES)
        # No minibatch is left with a single row, from which batch norm could not learn.
        minibatches = min(ceil(known.size / recipe.minibatch), known.size // 2)
        self.module.set_training_mode(True)
        for _ in range(recipe.epochs):
            for rows in np.array_split(rng.permutation(known.size), minibatches):
                observations, *lessons = (column.take(rows, 0) for column in columns)
                outputs = self._passes.forward(observations)
                self._passes.backward(lesson_gradient(outputs, *lessons, *weights, losses))  # type: ignore[call-arg]
                optimizer.step()
        self.module.set_training_mode(False)
        for name in LOSSES.names or ():
            self.logger.record(f"train/{name}", float(losses[name][0]) / (known.size * recipe.epochs))


@jit_cached(allocates=True)
def lesson_gradient(
    outputs: np.ndarray,
    masks: np.ndarray,
    regrets: np.ndarray,
    returns: np.ndarray,
    known: np.ndarray,
    regret_weight: float,
    entropy_weight: float,
    value_weight: float,
    losses: np.ndarray,
) -> np.ndarray:
    """The gradient, with respect to the network's (N, actions + 1) `outputs`, of the mean of:

    regret_weight x expected regret - entropy_weight x log(chance of a best move) + value_weight x (value - return)^2

    A best move is one with no regret. The last term counts only where the return is `known`.
    """
    gradient, sums, share = np.zeros_like(outputs), losses[0], 1 / len(outputs)
    legal, probs = np.zeros(masks.shape[1], np.int64), np.zeros(masks.shape[1])
    for row in range(len(outputs)):
        count, _ = legal_softmax(outputs[row], masks[row], legal, probs)
        expected = chance_of_best = 0.0
        for place in range(count):
            expected += probs[place] * regrets[row, legal[place]]
            chance_of_best += probs[place] * (regrets[row, legal[place]] == 0)
        # A teacher that forfeited named no best move.
        if chance_of_best > 0:
            for place in range(count):
                regret = regrets[row, legal[place]]
                slope = regret_weight * (regret - expected) + entropy_weight * (1 - (regret == 0) / chance_of_best)
                gradient[row, legal[place]] = share * probs[place] * slope
            sums.expected_regret += expected
            sums.cross_entropy -= log(chance_of_best)
        error = (outputs[row, -1] - returns[row]) * known[row]
        gradient[row, -1] = share * 2 * value_weight * error
        sums.value_loss += error * error
    return gradient
