"""Magnetic mirror descent (Sokota and others, 2023), in self-play.

It is a policy gradient with two more terms. One keeps each update near the policy that played. The other pulls towards
a magnet, here the uniform policy, which damps the cycles of self-play. The pull fades to nothing over the run.

    ballyhoo benchmark mmd
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

import ballyhoo

ROLLOUT, WIDTH, CLIP = 64, 64, 0.2


def mmd(
    task: Any,
    learning_rate: float = 0.00597,
    magnet: float = 0.169,
    stay_near: float = 0.0302,
    num_games: int = 128,
    minibatch: int = 1024,
    epochs: int = 4,
    gae_lambda: float = 0.689,
    value_weight: float = 1.37,
) -> Iterator[ballyhoo.Policy]:
    rules, games, rng = task.rules, task.batch(num_games), np.random.default_rng(task.seed)
    torch.manual_seed(task.seed)
    # The last layer gives a logit for each action, and then the mover's value.
    layers = [nn.Linear(rules.layout.size, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, games.masks.shape[1] + 1)]
    network = nn.Sequential(layers[0], nn.ReLU(inplace=True), layers[1], nn.ReLU(inplace=True), layers[2])
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)

    def log_probs_and_values(observations: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = network(observations)
        return outputs[:, :-1].masked_fill(~legal, -1e4).log_softmax(dim=1), outputs[:, -1]

    # By (step, game). Those with one more step also hold the position after the last move.
    observations = torch.zeros(ROLLOUT + 1, *games.observations.shape)
    legal = torch.zeros(ROLLOUT + 1, *games.masks.shape, dtype=torch.bool)
    old_log_probs, values = torch.zeros(legal.shape), torch.zeros(ROLLOUT + 1, num_games)
    movers, actions = np.zeros((ROLLOUT + 1, num_games), int), torch.zeros(ROLLOUT, num_games, 1, dtype=torch.long)
    rewards, dones = np.zeros((ROLLOUT, num_games, rules.players)), np.zeros((ROLLOUT, num_games), bool)

    while True:
        left = 1 - task.progress
        optimizer.param_groups[0]["lr"] = learning_rate * left

        with torch.no_grad():
            for step in range(ROLLOUT + 1):
                observations.numpy()[step], legal.numpy()[step] = games.observations, games.masks
                movers[step] = games.players
                old_log_probs[step], values[step] = log_probs_and_values(observations[step], legal[step])
                if step < ROLLOUT:
                    below = old_log_probs[step].softmax(dim=1).cumsum(dim=1)
                    draws = torch.from_numpy(rng.random((num_games, 1), np.float32)) * below[:, -1:]
                    actions[step] = (below < draws.clamp(min=1e-30)).sum(dim=1, keepdim=True)
                    games.step(actions[step, :, 0].numpy())
                    rewards[step], dones[step] = games.rewards / rules.reward_unit, games.done

        found = ballyhoo.per_player_gae(values.numpy(), movers, rewards, dones, 1.0, gae_lambda)
        advantages, known = (torch.from_numpy(array).flatten() for array in found)
        returns = advantages + values[:-1].flatten()
        advantages = (advantages - advantages[known].mean()) / (advantages[known].std() + 1e-8)
        seen, allowed, old, taken = (it.flatten(0, 1) for it in (observations, legal, old_log_probs, actions))

        for _ in range(epochs):
            # Neighbours in a rollout come from different games, so a slice is as good as a shuffle.
            for start in rng.permutation(range(0, ROLLOUT * num_games, minibatch)):
                rows = slice(start, start + minibatch)
                log_probs, value = log_probs_and_values(seen[rows], allowed[rows])
                change = log_probs - old[rows]
                ratio = change.gather(1, taken[rows])[:, 0].exp()
                gain = torch.min(ratio * advantages[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[rows])
                # The divergence from the policy that played, and, but for a constant, that from the magnet.
                divergences = (log_probs.softmax(dim=1) * (stay_near * change + magnet * left * log_probs)).sum(dim=1)
                loss = divergences - gain + value_weight * (value - returns[rows]) ** 2
                optimizer.zero_grad()
                # A decision whose player has not moved again by the end of the rollout has no advantage yet.
                (loss * known[rows]).mean().backward()
                optimizer.step()

        *hidden, (weight, bias) = ((it.weight.numpy(force=True), it.bias.numpy(force=True)) for it in layers)
        yield ballyhoo.Policy(rules, [*hidden, (weight[:-1], bias[:-1])], value_head=(weight[-1:], bias[-1:]))
