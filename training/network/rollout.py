"""A network's decisions in an arena between two updates, and how each move is drawn."""

from collections.abc import Callable
from math import exp, log
from typing import Any

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.training.advantages import per_player_gae
from ballyhoo.training.arena import MultiSeatVecEnv

#: From (N, size) observations to (N, actions + 1) logits and value.
Forward = Callable[[np.ndarray], np.ndarray]


class Rollout:
    """Arrays by (step, game). `values` and `movers` have one more step: the position after the last move.

    A learner calls `decide` and `record` on either side of each of the arena's steps, and `finish` after the last.
    """

    def __init__(self, steps: int, games: int, seats: int, observation_size: int, actions: int) -> None:
        self.observations = np.zeros((steps, games, observation_size), np.float32)
        self.masks = np.zeros((steps, games, actions), np.int8)
        self.actions = np.zeros((steps, games), np.int64)
        self.log_probs = np.zeros((steps, games), np.float32)
        self.rewards = np.zeros((steps, games, seats), np.float32)
        self.dones = np.zeros((steps, games), bool)
        self.values = np.zeros((steps + 1, games), np.float32)
        self.movers = np.zeros((steps + 1, games), np.int8)

    def decide(self, step: int, arena: MultiSeatVecEnv, forward: Forward, rng: np.random.Generator) -> np.ndarray:
        """Keep each game's position, and draw its move into `actions[step]`. Returns the network's outputs."""
        self.observations[step], self.masks[step] = arena.observations(), arena.action_masks()
        outputs = forward(self.observations[step])
        self.values[step], self.movers[step] = outputs[:, -1], arena.movers()
        sample(outputs, self.masks[step], rng.random(arena.num_envs), self.actions[step], self.log_probs[step])
        return outputs

    def record(self, step: int, arena: MultiSeatVecEnv, rewards: np.ndarray, dones: np.ndarray) -> None:
        """Keep what the arena's step paid, in its `reward_unit`, and which games the step ended."""
        self.rewards[step], self.dones[step] = rewards / arena.reward_unit, dones

    def finish(self, arena: MultiSeatVecEnv, forward: Forward) -> None:
        """Keep the value and the mover of each game's position after the last move."""
        self.values[-1], self.movers[-1] = forward(arena.observations().copy())[:, -1], arena.movers()

    def estimates(self, gamma: float, gae_lambda: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A finished rollout's advantages, its returns, and whether each decision's are known. All are (T, N)."""
        advantages, known = per_player_gae(self.values, self.movers, self.rewards, self.dones, gamma, gae_lambda)
        return advantages, advantages + self.values[:-1], known


def by_decision(*columns: np.ndarray) -> list[Any]:
    """Views of (T, N, ...) arrays as (T x N, ...)."""
    return [column.reshape(-1, *column.shape[2:]) for column in columns]


@jit_inline
def legal_softmax(logits: np.ndarray, mask: np.ndarray, legal: np.ndarray, probs: np.ndarray) -> tuple[int, float]:
    """List the legal actions and their probabilities. Returns how many there are, and the log of the normaliser."""
    count = 0
    for action in range(len(mask)):
        legal[count] = action
        count += mask[action] != 0
    top, total = -np.inf, 0.0
    for place in range(count):
        top = max(top, logits[legal[place]])
    for place in range(count):
        probs[place] = exp(logits[legal[place]] - top)
        total += probs[place]
    for place in range(count):
        probs[place] /= total
    return count, top + log(total)


@jit_cached(allocates=True)
def sample(
    outputs: np.ndarray, masks: np.ndarray, draws: np.ndarray, actions: np.ndarray, log_probs: np.ndarray
) -> None:
    """Draw a legal action for each row of the network's (N, actions + 1) `outputs`, given uniform `draws`."""
    legal, probs = np.zeros(masks.shape[1], np.int64), np.zeros(masks.shape[1])
    for row in range(len(masks)):
        count, normaliser = legal_softmax(outputs[row], masks[row], legal, probs)
        chosen, below = 0, 0.0
        for place in range(count - 1):
            below += probs[place]
            chosen += below <= draws[row]
        actions[row] = legal[chosen]
        log_probs[row] = outputs[row, legal[chosen]] - normaliser
