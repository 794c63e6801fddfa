"""A user's own torch module, as the learner's Stable-Baselines3 policy."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from ballyhoo.agents.learned import modules
from ballyhoo.agents.learned.loose_state import loose_state
from ballyhoo.agents.learned.own_network import NetworkClass, OwnNetwork
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.core.importing import import_name
from ballyhoo.envs.adapters.spaces import action_choice, best_legal, observation_box
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.training.network.stock import MaskedPolicy

# A stored network keeps its outputs for one in this many of the observations that it was tried on.
_PROBE_STRIDE = 19


class ModulePolicy(MaskedPolicy):
    """A user's module, which is tried on real observations before it is trusted with any work."""

    def __init__(self, network: NetworkClass, rules: Rules) -> None:
        super().__init__(observation_box(rules), action_choice(rules))
        self.network, self.rules, self.name = network, rules, import_name(network)
        self._seen = _some_observations(rules)
        self._try(modules.build(network, self.name, rules))
        self.module = modules.build(network, self.name, rules).eval()
        # A module that could not be stored is refused now, and not after its training.
        self.trained(rules)

    @property
    def needs_two_rows(self) -> bool:
        return any(hasattr(part, "running_mean") for part in self.module.modules())

    def _try(self, module: nn.Module) -> None:
        actions = len(self.rules.action_names)
        modules.predict(module.eval(), self.name, self._seen[:1], actions)
        outputs = modules.outputs_of(module.train(), self.name, torch.tensor(self._seen), actions)
        if not outputs.requires_grad:
            raise InputError(
                f"The network {self.name} has no parameter that its outputs depend on, so it cannot learn."
            )
        with modules.blamed(self.name, "has no gradient"):
            outputs.sum().backward()
        if not all(it.grad is None or it.grad.isfinite().all() for it in module.parameters()):
            raise InputError(f"The network {self.name} gives NaN or infinite gradients.")

    def constructor_arguments(self) -> dict[str, Any]:
        return {"network": self.network, "rules": self.rules}

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        """(N, actions + 1) logits and value."""
        return modules.outputs_of(self.module, self.name, observations, len(self.rules.action_names))

    def trained(self, rules: Rules, command: str = "") -> Policy:
        state, loose = modules.state_of(self.module, self.name), loose_state(self.module)
        own = OwnNetwork(self.rules, self.name, state, loose, network=self.network)
        seen = self._seen[::_PROBE_STRIDE].copy()
        with modules.seeded(0):
            outputs = modules.predict(self.module, self.name, seen, len(rules.action_names))
        # A module may change as it plays, and this look at it must not count.
        modules.load_state(self.module, self.name, state, loose)
        if not np.allclose(own.seeded_outputs(seen), outputs, rtol=1e-3, atol=1e-4):
            raise InputError(
                f"The network {self.name} gives other outputs when it is built again with its tensors and numbers, so "
                "what was stored would not be what was trained. Keep all that it draws or changes in parameters, "
                "buffers or attributes of its modules, and not in a closure or another object."
            )
        return Policy(rules, (), command, own=replace(own, probe=(seen, outputs)))

    def start_from(self, policy: Policy) -> None:
        assert policy.own
        modules.load_state(self.module, self.name, policy.own.state, policy.own.loose)


def _some_observations(rules: Rules) -> np.ndarray:
    """Positions from all through some games of random play."""
    games, rng, seen = Batch(rules, 3, seed=0), np.random.default_rng(0), []
    for _ in range(100):
        seen.append(games.observations.copy())
        games.step(best_legal(rng.random(games.masks.shape), games.masks))
    return np.concatenate(seen)
