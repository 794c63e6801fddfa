"""PQN (Gallici and others, 2025), in self-play: Q(lambda) on many games at once.

It has no replay buffer and no target network. Layer normalisation keeps it stable in their place. A `ballyhoo.Policy`
has no such layers, so this yields an agent of its own, which is measured but not stored.

    ballyhoo benchmark pqn
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

import ballyhoo

ROLLOUT, WIDTH = 64, 64


class Greedy(ballyhoo.Agent):
    """Takes the legal action of the highest value."""

    def __init__(self, rules: ballyhoo.Rules, network: nn.Module) -> None:
        super().__init__(rules)
        self.network = network

    @torch.no_grad()
    def action_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(masks != 0, self.network(torch.tensor(observations)).numpy(), -np.inf)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self.action_values(observations, masks).argmax(axis=1)


def pqn(
    task: Any,
    learning_rate: float = 0.00168,
    q_lambda: float = 0.051,
    last_epsilon: float = 0.099,
    exploring_share: float = 0.257,
    num_games: int = 256,
    minibatch: int = 512,
    epochs: int = 3,
) -> Iterator[Greedy]:
    """The chance of a random move falls from 1 to `last_epsilon` over the first `exploring_share` of the run."""
    rules, games, rng = task.rules, task.batch(num_games), np.random.default_rng(task.seed)
    torch.manual_seed(task.seed)
    network = nn.Sequential(
        *(nn.Linear(rules.layout.size, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU(inplace=True)),
        *(nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU(inplace=True)),
        nn.Linear(WIDTH, len(rules.action_names)),
    )
    agent, optimizer = Greedy(rules, network), torch.optim.Adam(network.parameters(), learning_rate, fused=True)

    # By (step, game). Those with one more step also hold the position after the last move.
    observations = np.zeros((ROLLOUT, *games.observations.shape), np.float32)
    values, movers = np.zeros((ROLLOUT + 1, num_games), np.float32), np.zeros((ROLLOUT + 1, num_games), int)
    actions, dones = np.zeros((ROLLOUT, num_games), np.int64), np.zeros((ROLLOUT, num_games), bool)
    rewards = np.zeros((ROLLOUT, num_games, rules.players))

    while True:
        optimizer.param_groups[0]["lr"] = learning_rate * (1 - task.progress)
        epsilon = np.interp(task.progress, (0, exploring_share), (1, last_epsilon))

        for step in range(ROLLOUT + 1):
            action_values = agent.action_values(games.observations, games.masks)
            best = action_values.argmax(axis=1)
            values[step], movers[step] = action_values[np.arange(num_games), best], games.players
            if step < ROLLOUT:
                exploring = np.flatnonzero(rng.random(num_games) < epsilon)
                masks = games.masks[exploring]
                best[exploring] = (masks * (1 + rng.random(masks.shape))).argmax(axis=1)
                observations[step], actions[step] = games.observations, best
                games.step(best)
                rewards[step], dones[step] = games.rewards / rules.reward_unit, games.done

        # With each position valued at its best action, the lambda-return is the target of Peng's Q(lambda).
        advantages, known = ballyhoo.per_player_gae(values, movers, rewards, dones, 1.0, q_lambda)
        columns = observations, actions[..., None], advantages + values[:-1], known
        seen, taken, targets, has_target = (torch.from_numpy(column).flatten(0, 1) for column in columns)

        for _ in range(epochs):
            # Neighbours in a rollout come from different games, so a slice is as good as a shuffle.
            for start in rng.permutation(range(0, ROLLOUT * num_games, minibatch)):
                rows = slice(start, start + minibatch)
                errors = network(seen[rows]).gather(1, taken[rows])[:, 0] - targets[rows]
                optimizer.zero_grad()
                (errors**2 * has_target[rows]).mean().backward()
                optimizer.step()
        yield agent
