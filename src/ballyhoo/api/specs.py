"""Turn what a user calls an agent into an entrant: a built-in name, a stored policy, an SB3 zip or `module:Class`."""

import os
import re
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.builtin import NAMES, builtin
from ballyhoo.agents.entrant import AgentMaker, Entrant
from ballyhoo.agents.faults import check_methods
from ballyhoo.agents.learned import learned
from ballyhoo.agents.policy import Policy
from ballyhoo.envs.errors import InputError, brief, fold, require_extra, unknown
from ballyhoo.envs.files import user_path
from ballyhoo.envs.rules import Rules

AgentSpec = str | os.PathLike[str] | Agent | Entrant | Policy | AgentMaker


def names_code(name: str) -> bool:
    """Whether the name has the form `module:Class`."""
    return re.fullmatch(r"[\w.]+:[\w.]+", name.strip()) is not None


def _names_zip(spec: AgentSpec) -> bool:
    return isinstance(spec, str | os.PathLike) and str(spec).casefold().endswith(".zip")


def sb3_policy(model: Any, rules: Rules) -> Policy:
    """The network of a Stable-Baselines3 model, live or in its zip, as a policy for these rules."""
    require_extra("train", "An SB3 model", "torch")
    from ballyhoo.training.sb3_network import live_network
    from ballyhoo.training.sb3_zip import zipped_network

    if isinstance(model, str | os.PathLike):
        return zipped_network(user_path(model)).policy(rules)
    return live_network(model).policy(rules)


def stored_policy(spec: AgentSpec | None) -> Policy | None:
    """The policy, if `spec` is a run folder or a policy file. A built-in name wins over a folder of that name."""
    if isinstance(spec, Policy):
        return spec
    if not isinstance(spec, str | os.PathLike) or (isinstance(spec, str) and (fold(spec) in NAMES or not spec)):
        return None
    if _names_zip(spec) or str(spec).endswith(".py"):
        return None  # A zip does not say which rules it was trained under.
    path = user_path(spec)
    return Policy.load(path) if os.path.exists(path) else None  # noqa: PTH110 (Path's raises for too long a name)


def entrant(spec: AgentSpec, rules: Rules) -> Entrant:
    """The entrant that `spec` names. It can also be an agent, an agent's class, a policy or a live SB3 model."""
    if isinstance(spec, Entrant):
        return spec
    if isinstance(spec, Agent):
        if spec.rules.observation_names != rules.observation_names:
            raise InputError(f"The agent was built for {spec.rules.summary()}, and cannot play {rules.summary()}.")
        return Entrant(type(spec).__name__, partial(_reseeded, spec))
    if policy := stored_policy(spec):
        return learned("learned" if isinstance(spec, Policy) else str(spec), policy, rules)
    if _names_zip(spec):
        return learned(str(spec), sb3_policy(spec, rules), rules)
    if hasattr(spec, "policy_class"):
        return learned(type(spec).__name__, sb3_policy(spec, rules), rules)
    if callable(spec):
        if _is_agent_class(spec):
            check_methods(spec)
        return Entrant(getattr(spec, "__name__", "agent"), spec)
    name = str(spec).strip()
    if fold(name) in NAMES:
        return builtin(name, rules)
    if isinstance(spec, str) and names_code(name):
        return Entrant(name, _agent_class(name))
    if re.search(r"[/\\.]", name):
        hint = " Your own agent is named as module:Class." if re.search(r"\.(py\b|[A-Z])", name) else ""
        raise InputError(f"There is no run folder or policy file at {name}.{hint}")
    raise InputError(
        f"{unknown('agent', spec, NAMES)} Or give a run folder, a policy file, an SB3 zip or module:Class."
    )


def _reseeded(agent: Agent, rules: Rules, seed: int) -> Agent:
    agent.rng = np.random.default_rng(seed)
    return agent


def _agent_class(name: str) -> AgentMaker:
    module, _, attributes = name.partition(":")
    if module.endswith(".py") and Path(module).is_file():
        module = module.removesuffix(".py")
    # A console script does not look in the current folder, where a user's module most likely is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found: Any = import_module(module)
    except Exception as error:
        raise InputError(f"Cannot import {module} for the agent {name}: {type(error).__name__}: {error}") from error
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            classes = [key for key, value in vars(found).items() if _is_agent_class(value) and value is not Agent]
            raise unknown(f"class in {module}", attribute, classes or ["(it has no subclass of ballyhoo.Agent)"])
        found = getattr(found, attribute)
    if not _is_agent_class(found):
        raise InputError(f"{name} is {brief(found)}, but an agent must be a subclass of ballyhoo.Agent.")
    check_methods(found)
    return found


def _is_agent_class(value: object) -> TypeGuard[type[Agent]]:
    return isinstance(value, type) and issubclass(value, Agent)
