"""An agent factory: a name, and a way to build the agent afresh for each match."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.policy import Policy
from ballyhoo.envs.rules import Rules

AgentMaker = Callable[[Rules, int], Agent]


@dataclass(frozen=True)
class AgentFactory:
    """`make(rules, seed)` builds the agent, as an agent's class does. Pickles if `make` does."""

    name: str
    make: AgentMaker
    #: The policy, if the user named its file, which then brings its own rules.
    stored: Policy | None = None


# Whatever a user may call an agent. The public face turns it into a factory, and lends lower layers its loader.
AgentSpec = str | os.PathLike[str] | Agent | AgentFactory | Policy | AgentMaker
AgentLoader = Callable[[AgentSpec, Rules], AgentFactory]


def names_code(name: str) -> bool:
    """Whether the name has the form `module:Class`."""
    return re.fullmatch(r"[\w.]+:[\w.]+", name.strip()) is not None
