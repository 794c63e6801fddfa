"""What a recipe names, as objects: the opponents, a user's own network and the policy to start from."""

from dataclasses import dataclass

from ballyhoo.agents.builtin import identity_of
from ballyhoo.agents.own_network import NetworkClass, network_identity
from ballyhoo.agents.policy import Policy
from ballyhoo.agents.pools import AgentPool
from ballyhoo.envs.rules import Rules


@dataclass(frozen=True)
class Inputs:
    """A run's folder holds only their names, and a copy of `init`."""

    opponents: AgentPool
    network: NetworkClass | None = None
    init: Policy | None = None

    def versions(self, rules: Rules) -> dict[str, str]:
        """Whatever tells a change in them, where anything does."""
        names = ["opponent"] if self.opponents.only else [f"opponent {it.name}" for it in self.opponents.agents]
        known = {name: identity_of(it, rules) for name, it in zip(names, self.opponents.agents, strict=True)}
        known["network"] = network_identity(self.network)
        return {f"version of its {name}": version for name, version in known.items() if version}
