"""An agent factory: a name, and a way to build the agent afresh for each match."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.policy import Policy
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
    #: Who really plays, where the name stands for one of several agents, or for a policy that was taught.
    stands_for: str = ""
    #: What a reader of its results should know about its file. It completes a sentence that starts with its name.
    note: str = ""
    #: Whether it is known to use only the decision in front of it. One such agent can safely play many seats of a deal.
    memoryless: bool = False
    #: The user's object, if `make` gives the same one every time. Such an agent is never shown a game twice.
    instance: Agent | None = field(default=None, compare=False, repr=False)

    @property
    def label(self) -> str:
        """The agent's name, and who really plays, as in `pretrained (three-players)`."""
        return f"{self.name} ({self.stands_for})" if self.stands_for else self.name

    @property
    def networks(self) -> ValueNetworks | None:
        """The value networks, if the agent is a stored expert."""
        return self.stored if isinstance(self.stored, ValueNetworks) else None

    def notes_on(self, agent: Agent) -> list[str]:
        """What a reader should know about an agent that this made, in sentences."""
        return [f"{self.name} {note}." for note in (self.note, getattr(agent, "note", "")) if note]


# Whatever a user may call an agent. `names.agent_factory` turns it into a factory.
AgentSpec = str | os.PathLike[str] | Agent | AgentFactory | Policy | ValueNetworks | AgentMaker
# After the name of a policy, it asks for moves that are drawn.
SAMPLE = "+sample"


def without_sample(name: str) -> str | None:
    """What comes before `+sample`, if the name ends in that."""
    name = name.strip()
    return name[: -len(SAMPLE)].strip() if name.casefold().endswith(SAMPLE) else None


def names_code(name: str) -> bool:
    """Whether the name has the form `module:Class` or `RUN@module:Class`."""
    while (shorter := without_sample(name)) is not None:
        name = shorter
    return re.fullmatch(r"[\w.]+:[\w.]+", name.rpartition("@")[2].strip()) is not None
