"""The learner's network, as a Stable-Baselines3 policy."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import nn

from ballyhoo.agents.learned.loose_state import as_array
from ballyhoo.agents.learned.modules import ACTIVATION_MODULES
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.envs.rules import Rules
from ballyhoo.training.sb3.internals import PolicyBase


class MaskedPolicy(PolicyBase):
    """A policy whose `forward` gives (N, actions + 1) logits and value."""

    @property
    def needs_two_rows(self) -> bool:
        """Whether the network cannot learn from a minibatch of one, as batch norm cannot."""
        return False

    def actions_for(self, observations: Any, deterministic: bool, masks: np.ndarray | None = None) -> torch.Tensor:
        logits = self(observations.float())[:, :-1]
        if masks is not None:
            legal = torch.as_tensor(np.array(masks, bool), device=logits.device).reshape(logits.shape)
            logits = logits.nan_to_num().masked_fill(~legal, -torch.inf)
        return logits.argmax(dim=1) if deterministic else torch.multinomial(logits.softmax(dim=1), 1)[:, 0]

    def choose(self, observation: np.ndarray, masks: np.ndarray | None, deterministic: bool) -> np.ndarray:
        """The actions for a batch of observations, or the action for one."""
        tensor, batched = self.obs_to_tensor(observation)
        with torch.no_grad():
            actions = self.actions_for(tensor, deterministic, masks).cpu().numpy()
        return actions if batched else actions.squeeze(axis=0)

    def trained(self, rules: Rules, command: str = "") -> Policy:
        """A copy of the network, which plays without Stable-Baselines3."""
        raise NotImplementedError

    def start_from(self, policy: Policy) -> None:
        """Take the weights of a policy of the same network."""
        raise NotImplementedError


class Network(MaskedPolicy):
    """One fully connected trunk. Its last layer gives a logit for each action, and then the mover's value."""

    def __init__(
        self,
        observation_space: spaces.Box,
        action_space: spaces.Discrete,
        layers: Sequence[int],
        activation_fn: type[nn.Module] = nn.ReLU,
    ) -> None:
        super().__init__(observation_space, action_space)
        widths = [observation_space.shape[0], *layers, int(action_space.n) + 1]
        self.linears = [nn.Linear(inputs, outputs, dtype=torch.float32) for inputs, outputs in pairwise(widths)]
        for linear in self.linears:
            # A small last layer starts every action about equally likely.
            self.init_weights(linear, 0.01 if linear is self.linears[-1] else 1.0)
        self.activation_fn = activation_fn
        self.stack = nn.Sequential()
        for linear in self.linears[:-1]:
            self.stack.extend([linear, activation_fn()])
        self.stack.append(self.linears[-1])

    def constructor_arguments(self) -> dict[str, Any]:
        layers = [linear.out_features for linear in self.linears[:-1]]
        spaces = {"observation_space": self.observation_space, "action_space": self.action_space}
        return spaces | {"layers": layers, "activation_fn": self.activation_fn}

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        """(N, actions + 1) logits and value."""
        return self.stack(observations)

    def export(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """A copy of the weights without the value, as the layers of a `Policy`."""
        *hidden, (weight, bias) = ((as_array(linear.weight), as_array(linear.bias)) for linear in self.linears)
        return [*hidden, (weight[:-1], bias[:-1])]

    def trained(self, rules: Rules, command: str = "") -> Policy:
        last = self.linears[-1]
        value_head = as_array(last.weight[-1:]), as_array(last.bias[-1:])
        activation = next(name for name, kind in ACTIVATION_MODULES.items() if kind is self.activation_fn)
        return Policy(rules, self.export(), command, activation, value_head)

    def start_from(self, policy: Policy) -> None:
        self.stack.load_state_dict(policy.to_torch().stack.state_dict())
