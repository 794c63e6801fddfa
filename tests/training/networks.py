"""Users' networks, good and bad. Commands and workers import them from here."""

import random

import torch
from torch import nn


class Plain(nn.Module):
    identity = "1"
    activation = nn.ReLU

    def __init__(self, rules):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(rules.layout.size, 16), self.activation())
        self.actor, self.critic = nn.Linear(16, len(rules.action_names)), nn.Linear(16, 1)

    def forward(self, observations):
        hidden = self.trunk(observations)
        return self.actor(hidden), self.critic(hidden)[:, 0]


class Lookalike(Plain):
    activation = nn.Sigmoid


class Noisy(Plain):
    """It draws random numbers, and has buffers, a scalar and a parameter that it never uses."""

    identity = None

    def __init__(self, rules):
        super().__init__(rules)
        self.trunk.extend([nn.BatchNorm1d(16), nn.Dropout(0.3)])
        self.scale, self.spare = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.zeros(3, 2, 2))

    def forward(self, observations):
        return super().forward(self.scale * observations)


def changed(change):
    """A network whose logits and values go through `change`."""
    return type("Faulty", (Plain,), {"forward": lambda self, seen: change(*Plain.forward(self, seen))})


class Loose(Plain):
    """Its `state_dict` lacks a random buffer, a random tensor, a random list, and a count that training changes."""

    def __init__(self, rules):
        super().__init__(rules)
        size = rules.layout.size
        self.register_buffer("scale", torch.rand(size), persistent=False)
        self.shift, self.order, self.updates = torch.rand(size), random.sample(range(size), size), 0

    def forward(self, observations):
        self.updates += self.training
        return super().forward(observations[:, self.order] * self.scale + self.shift / (1 + self.updates))


def with_trunk(trunk, dtype=torch.float32):
    """A network whose hidden layer of 16 is `trunk(size)`."""

    def build(self, rules):
        Plain.__init__(self, rules)
        self.trunk = trunk(rules.layout.size)
        self.to(dtype)

    return type("Net", (Plain,), {"__init__": build})
