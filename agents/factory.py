"""An agent factory: a name, and a way to build the agent afresh for each match."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.policy import Policy
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import ValueNetworks

AgentMaker = Callable[[Rules, int], Agent]


@dataclass(frozen=True)
class AgentFactory:
    """`make(rules, seed)` builds the agent, as an agent's class does. Pickles if `make` does."""

    name: str
    make: AgentMaker
    #: The policy or the expert, if the user named its file, which then brings its own rules.
    stored: Policy | ValueNetworks | None = None

    @property
    def networks(self) -> ValueNetworks | None:
        """Those of a stored expert."""
        return self.stored if isinstance(self.stored, ValueNetworks) else None


# Whatever a user may call an agent. The public face turns it into a factory, and lends lower layers its loader.
AgentSpec = str | os.PathLike[str] | Agent | AgentFactory | Policy | ValueNetworks | AgentMaker
AgentLoader = Callable[[AgentSpec, Rules], AgentFactory]


def names_code(name: str) -> bool:
    """Whether the name has the form `module:Class` or `RUN@module:Class`."""
    return re.fullmatch(r"[\w.]+:[\w.]+", name.rpartition("@")[2].strip()) is not None
