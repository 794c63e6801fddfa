"""The weights of a user's own network. A file never holds its class, so they play only once that is named again."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, brief, require_extra
from ballyhoo.core.importing import import_class, import_name
from ballyhoo.envs.rules import Rules

# A subclass of torch.nn.Module, or anything else that builds one from the rules.
NetworkClass = Callable[[Rules], Any]


def network_identity(network: object) -> str:
    """What its author has it say of its own code, if anything."""
    stated = getattr(network, "identity", "")
    return stated if isinstance(stated, str) else ""


@dataclass(frozen=True, eq=False)
class OwnNetwork:
    """The stored state of a user's torch module.

    Attributes:
        name: What its class was called in training. It is only ever shown.
        state: Its `state_dict`.
        loose: Its tensors and numbers that are not in that.
        probe: Some observations and its outputs for them, which tell a class that computes something else.
    """

    rules: Rules
    name: str
    state: dict[str, np.ndarray]
    loose: dict[str, np.ndarray] = field(default_factory=dict)
    probe: tuple[np.ndarray, np.ndarray] | None = None
    network: NetworkClass | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {key: it for key, it in vars(self).items() if key != "_module"}

    def named(self, network: NetworkClass) -> "OwnNetwork":
        """A copy that knows the network's class, which must give the outputs that the trained network gave."""
        own = replace(self, network=network)
        if not own.probe:
            own.module()
        elif not np.allclose(own.seeded_outputs(own.probe[0]), own.probe[1], rtol=1e-2, atol=1e-2):
            raise InputError(
                f"The network {import_name(network)} takes these weights, but gives other outputs than "
                f"{brief(self.name)} gave in training. Name the class as it was then."
            )
        return own

    def check_named(self, source: str = "RUN") -> NetworkClass:
        """The network's class, or a refusal that says how to name it."""
        if self.network is None:
            raise InputError(
                f"{source} was trained with the network {brief(self.name)}, and a file never imports code. Name the "
                f"class again: {source}@module:Class as an agent, or ballyhoo.agent(run, env, network=Class)."
            )
        return self.network

    def module(self) -> Any:
        """A new module with these weights, in evaluation mode."""
        network = self.check_named()
        require_extra("train", "Your own network", "torch")
        from ballyhoo.agents.learned import modules

        with modules.seeded(0):
            module = modules.build(network, name := import_name(network), self.rules)
        modules.load_state(module, name, self.state, self.loose)
        return module.eval()

    @cached_property
    def _module(self) -> Any:
        return self.module()

    def outputs(self, observations: np.ndarray) -> np.ndarray:
        """(N, actions + 1) logits and value."""
        module = self._module
        from ballyhoo.agents.learned.modules import predict

        return predict(module, import_name(self.network), observations, len(self.rules.action_names))

    def seeded_outputs(self, observations: np.ndarray) -> np.ndarray:
        """`outputs` of a new module, which are the same each time even if it draws random numbers or remembers."""
        module = self.module()
        from ballyhoo.agents.learned.modules import predict, seeded

        with seeded(0):
            return predict(module, import_name(self.network), observations, len(self.rules.action_names))


def network_class(spec: NetworkClass | str) -> NetworkClass:
    """The class that a user gave, or named as `module:Class`."""
    if isinstance(spec, str):
        return import_class(spec, "network", "torch.nn.Module", lambda it: isinstance(it, type) and _is_module(it))
    if not callable(spec) or _is_module(type(spec)):
        raise InputError(f"A network is given as its class, which is built as Net(rules), not as {brief(spec)}.")
    return spec


def _is_module(kind: type) -> bool:
    return hasattr(kind, "load_state_dict")
