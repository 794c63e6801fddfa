"""An agent that a user gives as one object, which may remember whatever it is shown."""

import copy
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentFactory, AgentMaker
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules


def reseeded(agent: Agent, rules: Rules, seed: int) -> Agent:
    """The same agent, with a new generator."""
    agent.rng = np.random.default_rng(seed)
    return agent


def only_instance(make: AgentMaker, rules: Rules) -> Agent | None:
    """The object that a class or a function returns every time, if it does not build a new one."""
    if isinstance(make, type) and make.__new__ is object.__new__ and type(make).__call__ is type.__call__:
        return None
    # An agent that cannot be built fails where it is to play.
    with suppress(Exception):
        first, second = make(rules, 0), make(rules, 1)
        if first is second:
            return first
    return None


def as_copies(entrant: AgentFactory) -> AgentFactory:
    """An entrant that gives a new object each time, as a class does. An instance is copied, and never plays."""
    if entrant.instance is None:
        return entrant
    return replace(entrant, make=partial(_copy_of, entrant.instance, entrant.name), instance=None)


def not_built_anew(name: str, reason: str) -> InputError:
    """The refusal of an object that would see two sides of a deal."""
    return InputError(
        f"The agent {name} would see two sides of a deal, since {reason}. "
        "Pass a class, or a function of (rules, seed), that builds a new agent each time."
    )


def _copy_of(agent: Agent, name: str, rules: Rules, seed: int) -> Agent:
    reason = "it is one object for several seats, and cannot be copied"
    try:
        twin = copy.deepcopy(agent)
    except Exception as error:
        raise not_built_anew(name, f"{reason} ({error})") from None
    if twin is agent:
        raise not_built_anew(name, reason)
    return reseeded(twin, rules, seed)
