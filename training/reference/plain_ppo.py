"""PPO (Schulman and others, 2017) in self-play, with Adam and autograd. It is written to be copied and edited.

One network plays every seat. Each pass of the loop plays a rollout, works out the advantages, learns from them, and
yields the policy. Every setting is a keyword argument, so `--set train.KEY=VALUE` and `ballyhoo tune` reach it.

    ballyhoo benchmark plain-ppo
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

import ballyhoo

# The logit of an illegal action. Minus infinity would make the entropy's gradient NaN.
ILLEGAL = -1e4


class Network(nn.Module):
    """Two hidden layers, under a head for the policy and a head for the mover's value."""

    def __init__(self, rules: ballyhoo.Rules, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(rules.layout.size, width), nn.Linear(width, width)
        self.actor, self.critic = nn.Linear(width, len(rules.action_names)), nn.Linear(width, 1)

    def forward(self, observations: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The (N, actions) log-probabilities, and the (N,) values."""
        hidden = self.second(self.first(observations).relu_()).relu_()
        logits = self.actor(hidden).masked_fill(~legal, ILLEGAL)
        return logits.log_softmax(dim=1), self.critic(hidden)[:, 0]

    def policy(self, rules: ballyhoo.Rules) -> ballyhoo.Policy:
        """The weights, as an agent that can be stored. If you change the layers, yield a `ballyhoo.Agent` instead."""
        layers = self.first, self.second, self.actor, self.critic
        first, second, actor, critic = ((it.weight.numpy(force=True), it.bias.numpy(force=True)) for it in layers)
        return ballyhoo.Policy(rules, [first, second, actor], value_head=critic)


def plain_ppo(
    task: Any,
    learning_rate: float = 0.00414,
    entropy_bonus: float = 0.171,
    num_games: int = 256,
    rollout: int = 64,
    minibatch: int = 768,
    epochs: int = 3,
    clip: float = 0.2,
    gae_lambda: float = 0.718,
    value_weight: float = 1.11,
    max_grad_norm: float = 0.5,
    width: int = 64,
) -> Iterator[ballyhoo.Policy]:
    """The learner. The learning rate and the entropy bonus both fall to 0 over the run."""
    rules, games = task.rules, task.batch(num_games)
    torch.manual_seed(task.seed)
    network = Network(rules, width)
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)

    # By (step, game). Those with one more step also hold the position after the last move.
    observations = torch.zeros(rollout, *games.observations.shape)
    legal = torch.zeros(rollout, *games.masks.shape, dtype=torch.bool)
    actions = torch.zeros(rollout, num_games, 1, dtype=torch.long)
    old_log_probs = torch.zeros(rollout, num_games)
    values = torch.zeros(rollout + 1, num_games)
    movers = np.zeros((rollout + 1, num_games), int)
    rewards = np.zeros((rollout, num_games, rules.players))
    dones = np.zeros((rollout, num_games), bool)

    while True:
        share_left = 1 - task.progress
        optimizer.param_groups[0]["lr"] = learning_rate * share_left

        # 1. Play. A game that ends is dealt again at once.
        with torch.no_grad():
            for step in range(rollout):
                observations[step], legal[step] = torch.tensor(games.observations), torch.tensor(games.masks)
                movers[step] = games.players
                log_probs, values[step] = network(observations[step], legal[step])
                # With Gumbel noise added, the highest log-probability is a draw from the policy.
                noise = -torch.log(-torch.log(torch.rand_like(log_probs).clamp(min=1e-20)))
                actions[step] = (log_probs + noise).argmax(dim=1, keepdim=True)
                old_log_probs[step] = log_probs.gather(1, actions[step])[:, 0]
                games.step(actions[step, :, 0].numpy())
                rewards[step], dones[step] = games.rewards / rules.reward_unit, games.done
            movers[-1] = games.players
            _, values[-1] = network(torch.tensor(games.observations), torch.tensor(games.masks).bool())

        # 2. Work out the advantages. Players take turns, so a decision looks ahead to its own player's next one. If
        # that is past the rollout's end, its advantage is not known, and it is left out.
        estimates, is_known = ballyhoo.per_player_gae(values.numpy(), movers, rewards, dones, 1.0, gae_lambda)
        advantages, known = torch.from_numpy(estimates), torch.from_numpy(is_known)
        returns = advantages + values[:-1]
        advantages = (advantages - advantages[known].mean()) / (advantages[known].std() + 1e-8)
        columns = [it.flatten(0, 1) for it in (observations, legal, actions, old_log_probs, advantages, returns)]
        usable = known.flatten().nonzero()[:, 0]

        # 3. Learn, in shuffled minibatches of equal size.
        minibatches = max(1, round(len(usable) / minibatch))
        for _ in range(epochs):
            for rows in usable[torch.randperm(len(usable))].tensor_split(minibatches):
                seen, allowed, taken, old, advantage, target = (column.index_select(0, rows) for column in columns)
                log_probs, value = network(seen, allowed)
                log_ratio = log_probs.gather(1, taken)[:, 0] - old
                ratio = log_ratio.exp()
                policy_loss = -torch.min(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()
                value_loss = ((value - target) ** 2).mean()
                entropy = -(log_probs.softmax(dim=1) * log_probs).sum(dim=1).mean()
                loss = policy_loss + value_weight * value_loss - entropy_bonus * share_left * entropy

                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), max_grad_norm)
                optimizer.step()

        # 4. Report on the last minibatch, and offer the policy to be measured.
        task.log(
            policy_loss=policy_loss,
            value_loss=value_loss,
            entropy=entropy,
            approx_kl=(ratio - 1 - log_ratio).mean(),
            clip_fraction=((ratio - 1).abs() > clip).float().mean(),
        )
        yield network.policy(rules)
