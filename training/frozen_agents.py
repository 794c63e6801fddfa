"""A run's copies of the stored agents that it trains with, so that it can resume after their folders have moved."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules

# What may follow the path in an agent's name.
_AFTER_THE_PATH = re.compile(r"(@[\w.]+:[\w.]+)?(\+sample)?$", re.IGNORECASE)


def keep_copy(agent: AgentFactory, path: Path) -> None:
    """Save its weights there, if it was named by a file of them."""
    if agent.stored:
        agent.stored.save(path)


def agent_or_copy(spec: Any, rules: Rules, path: Path) -> AgentFactory:
    """The agent that `spec` names; or, if that can no longer be found, the run's copy under that name."""
    try:
        return agent_factory(spec, rules)
    except InputError:
        if not (isinstance(spec, str) and path.is_file()):
            raise
    ending = _AFTER_THE_PATH.search(spec)
    assert ending
    return replace(agent_factory(f"{path}{ending[0]}", rules), name=spec)
