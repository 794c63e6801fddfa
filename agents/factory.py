"""An agent that can be entered in a match: a name, and a way to build it afresh."""

from collections.abc import Callable
from dataclasses import dataclass

from ballyhoo.agents.agent import Agent
from ballyhoo.envs.rules import Rules

AgentMaker = Callable[[Rules, int], Agent]


@dataclass(frozen=True)
class Entrant:
    """`make(rules, seed)` builds the agent, as an agent's class does. Pickles if `make` does."""

    name: str
    make: AgentMaker
