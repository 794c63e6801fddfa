"""Self-play PPO in one file of plain torch, on the batch engine. Copy it and change it.

python self_play_ppo.py [GAME] [STEPS]

One policy plays every seat. All that sets this apart from single-agent PPO is the mask on the logits, and advantages
that run along each player's own decisions.
"""

import sys

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import ballyhoo

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 512, 32, 1024, 2
LEARNING_RATE, CLIP, ENTROPY_BONUS, VALUE_WEIGHT = 3e-3, 0.2, 0.03, 0.5
GAMMA, GAE_LAMBDA = 1.0, 0.6


class Net(nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(rules.layout.size, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, len(rules.action_names)), nn.Linear(64, 1)

    def forward(self, observations, masks):
        hidden = self.trunk(observations)
        logits = self.actor(hidden).masked_fill(masks == 0, -1e9)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]


def train(rules, steps, seed=0):
    torch.manual_seed(seed)
    games, net = ballyhoo.batch(rules, GAMES, seed, on_illegal="raise"), Net(rules)
    optimizer = torch.optim.Adam(net.parameters(), LEARNING_RATE)

    # Arrays by (step, game). Those with one more step also hold the position after the last move.
    observations, masks = (
        torch.zeros(ROLLOUT + 1, *games.observations.shape),
        torch.zeros(ROLLOUT + 1, *games.masks.shape),
    )
    values, movers = torch.zeros(ROLLOUT + 1, GAMES), np.zeros((ROLLOUT + 1, GAMES), int)
    actions, log_probs = torch.zeros(ROLLOUT, GAMES, dtype=torch.long), torch.zeros(ROLLOUT, GAMES)
    rewards, dones = np.zeros((ROLLOUT, GAMES, rules.players)), np.zeros((ROLLOUT, GAMES), bool)

    updates = -(-steps // (ROLLOUT * GAMES))
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)

        with torch.no_grad():
            for step in range(ROLLOUT + 1):
                # The batch's arrays are overwritten by its next step, and `torch.tensor` copies them.
                observations[step], masks[step] = torch.tensor(games.observations), torch.tensor(games.masks)
                movers[step] = games.players
                policy, values[step] = net(observations[step], masks[step])
                if step < ROLLOUT:
                    actions[step] = policy.sample()
                    log_probs[step] = policy.log_prob(actions[step])
                    games.step(actions[step].numpy())
                    rewards[step], dones[step] = games.rewards / rules.reward_unit, games.done

        found = ballyhoo.per_player_gae(values.numpy(), movers, rewards, dones, GAMMA, GAE_LAMBDA)
        advantages, known = map(torch.from_numpy, found)
        # A decision whose player has not moved again by the end of the rollout has no advantage yet.
        returns, advantages = (advantages + values[:-1])[known], advantages[known]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        seen, legal, taken, old = observations[:-1][known], masks[:-1][known], actions[known], log_probs[known]

        for _ in range(EPOCHS):
            for rows in torch.randperm(len(taken)).tensor_split(ROLLOUT * GAMES // MINIBATCH):
                policy, value = net(seen[rows], legal[rows])
                ratio = (policy.log_prob(taken[rows]) - old[rows]).exp()
                gain = torch.min(ratio * advantages[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[rows])
                loss = VALUE_WEIGHT * (value - returns[rows]) ** 2 - gain - ENTROPY_BONUS * policy.entropy()
                optimizer.zero_grad()
                loss.mean().backward()
                optimizer.step()
    return net


def main(game="circus-divas", steps=2_000_000):
    rules = ballyhoo.make_rules(game)
    net = train(rules, int(steps))

    class Learned(ballyhoo.Agent):
        @torch.no_grad()
        def act_batch(self, observations, masks):
            return net(torch.tensor(observations), torch.tensor(masks))[0].mode.numpy()

    evaluation = ballyhoo.evaluate(rules, Learned, games=6000)
    print(evaluation.table().markdown())
    return evaluation


if __name__ == "__main__":
    main(*sys.argv[1:3])
