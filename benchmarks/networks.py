"""The stock network's shape as a user would write it, in plain torch."""

from itertools import pairwise

from torch import nn


class Mlp(nn.Module):
    layers = (64, 64)

    def __init__(self, rules):
        super().__init__()
        widths = (rules.layout.size, *self.layers)
        self.trunk = nn.Sequential(*(it for pair in pairwise(widths) for it in (nn.Linear(*pair), nn.ReLU())))
        self.actor, self.critic = nn.Linear(widths[-1], len(rules.action_names)), nn.Linear(widths[-1], 1)

    def forward(self, observations):
        hidden = self.trunk(observations)
        return self.actor(hidden), self.critic(hidden)[:, 0]
