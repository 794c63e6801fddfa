"""Pools of opponents: agents with weights, and the text that names them in a flag or a recipe."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.envs.adapters.opponents.rivals import Pool
from ballyhoo.envs.rules import Rules

SELF_PLAY, PAST = "self", "past"
MAX_MEMBERS, MAX_WEIGHT = 256, 10**9

# An agent, a list of them, a dict of their weights, or text such as `self=2,past,heuristic`.
PoolSpec = AgentSpec | list[Any] | tuple[Any, ...] | Mapping[Any, float]


@dataclass(frozen=True)
class AgentPool:
    """The opponents that may be drawn for a seat, with their weights: agents, `self` and `past`."""

    members: tuple[AgentFactory | str, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, spec: PoolSpec, rules: Rules) -> "AgentPool":
        """The pool that `spec` names."""
        specs, weights = zip(*entries(spec), strict=True)
        return cls(tuple(_member(each, rules) for each in specs), weights)

    @property
    def agents(self) -> list[AgentFactory]:
        """The members that are not the learner or its copies."""
        return [member for member in self.members if isinstance(member, AgentFactory)]

    @property
    def only(self) -> AgentFactory | None:
        """The agent, if the pool is one frozen agent."""
        return self.agents[0] if len(self.members) == len(self.agents) == 1 else None

    @property
    def is_self_play(self) -> bool:
        return all(member == SELF_PLAY for member in self.members)

    def frozen(self) -> Pool:
        """The pool for an environment, which has no learner of its own and so refuses `self` and `past`."""
        if len(self.agents) < len(self.members):
            raise InputError(
                "`self` and `past` are opponents for `ballyhoo.train`. An environment has no learner of its own, so "
                "give it copies of yours as they are made, with set_opponent."
            )
        return Pool([agent.make for agent in self.agents], self.weights)


def _member(spec: AgentSpec, rules: Rules) -> AgentFactory | str:
    if isinstance(spec, str) and fold(spec) in (SELF_PLAY, PAST):
        return fold(spec)
    return agent_factory(spec, rules)


def entries(spec: PoolSpec) -> list[tuple[Any, float]]:
    """Each member as it was named, with its weight. One of weight 0 is left out."""
    if isinstance(spec, Mapping):
        pairs = list(spec.items())
    elif isinstance(spec, str) and not _is_path(spec):
        pairs = [_entry(part) for part in spec.split(",") if part.strip()] or [(spec, 1)]
    else:
        pairs = [(it, 1) for it in (spec if isinstance(spec, list | tuple) else [spec])]
    for member, weight in pairs:
        if isinstance(weight, bool) or not (isinstance(weight, Real) and 0 <= float(weight) <= MAX_WEIGHT):
            raise InputError(f"The weight of {brief(member)} must be from 0 to {MAX_WEIGHT:,}, not {brief(weight)}.")
    if not 1 <= len(found := [(member, float(weight)) for member, weight in pairs if weight]) <= MAX_MEMBERS:
        raise InputError(f"A pool needs 1 to {MAX_MEMBERS} opponents with weights above 0, not {len(found):,}.")
    return found


def _entry(text: str) -> tuple[str, Any]:
    """`name=weight`, or else a name with a weight of 1."""
    text = text.strip()
    name, _, weight = text.rpartition("=")
    if name and not _is_path(text):
        with suppress(ValueError):
            return name.strip(), float(weight)
    return text, 1


def _is_path(text: str) -> bool:
    """The name of a folder can have a comma or an equals sign of its own."""
    return bool(set(text) & set(",=")) and any(map(os.path.exists, (text, text.rpartition("@")[0])))


def pool_text(spec: PoolSpec) -> str:
    """The pool as a flag would name it."""
    named = [(name_of(member), weight) for member, weight in entries(spec)]
    return ",".join(name if weight == 1 else f"{name}={weight:.12g}" for name, weight in named)


def name_of(spec: object) -> str:
    """What a recipe calls an agent."""
    name = spec.name if isinstance(spec, AgentFactory) else spec
    return str(name) if isinstance(name, str | os.PathLike) else getattr(name, "__name__", type(name).__name__)
