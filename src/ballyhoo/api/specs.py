"""Turn what a user calls a game or an agent into rules or an agent factory."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.builtin import builtin, builtin_names, load_stored, stored_agent
from ballyhoo.agents.factory import AgentFactory, AgentMaker, AgentSpec, names_code
from ballyhoo.agents.faults import check_methods
from ballyhoo.agents.learned import learned
from ballyhoo.agents.own_network import NetworkClass, network_class
from ballyhoo.agents.policy import Policy
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import resolve_rules, sources_of
from ballyhoo.core.errors import InputError, brief, fold, require_extra, unknown
from ballyhoo.core.files import File, user_path
from ballyhoo.core.importing import import_class
from ballyhoo.envs.catalog import game_id, is_of
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import ValueNetworks

JudgeSpec = File | ValueNetworks | AgentFactory | None


def make_rules(game: str | Rules, preset: str | None = None, config: str | Path | None = None, **options: Any) -> Rules:
    """A game's rules: its defaults, then the preset, the config file and `options`."""
    return resolve_rules(game_id(game), [*sources_of(game, preset, config), Source("", options)])


def own_rules(game: str | Rules, *specs: Any) -> tuple[Rules, list[Any]]:
    """Rules that are given; or those of the first stored policy among `specs`; or the game's defaults.

    The specs come back too, with that policy in the place of its path, so that its file is read once.
    """
    if isinstance(game, Rules):
        return game, list(specs)
    for place, spec in enumerate(specs):
        if (factory := _stored(spec, game)) and factory.stored:
            if not is_of(factory.stored.rules, game):
                raise InputError(f"The policy {factory.name} is for {game_id(factory.stored.rules)}, not {game}.")
            return factory.stored.rules, [*specs[:place], factory, *specs[place + 1 :]]
    return make_rules(game), list(specs)


def judge_of(spec: JudgeSpec, rules: Rules) -> AgentFactory | None:
    """The fitted expert that `spec` names, if it does not stand for the one that ships."""
    if spec is None or (isinstance(spec, str) and fold(spec) == "expert"):
        return None
    if not isinstance((factory := agent_factory(spec, rules)).stored, ValueNetworks):
        raise InputError(f"A judge is a folder that `ballyhoo train --expert` wrote, which {factory.name} is not.")
    return factory


def _names_zip(spec: AgentSpec) -> bool:
    return isinstance(spec, str | os.PathLike) and str(spec).casefold().endswith(".zip")


def sb3_policy(model: Any, rules: Rules) -> Policy:
    """The network of a Stable-Baselines3 model, live or in its zip, as a policy for these rules."""
    require_extra("train", "An SB3 model", "torch")
    from ballyhoo.training.sb3.network import live_network
    from ballyhoo.training.sb3.zip import zipped_network

    if isinstance(model, str | os.PathLike):
        return zipped_network(user_path(model)).policy(rules)
    return live_network(model).policy(rules)


def _stored(spec: Any, game: str | Rules) -> AgentFactory | None:
    """If `spec` is a policy or an expert, or its path. A built-in name wins over a folder of that name."""
    if isinstance(spec, AgentFactory):
        return spec
    if isinstance(spec, Policy | ValueNetworks):
        return stored_agent("learned" if isinstance(spec, Policy) else "fitted", spec)
    if isinstance(spec, str) and "@" in spec and names_code(spec) and not os.path.exists(spec):  # noqa: PTH110
        run, _, network = spec.rpartition("@")
        return replace(with_network(run, network, game), name=spec)
    # A zip does not say which rules it was trained under.
    if not isinstance(spec, str | os.PathLike) or _names_zip(spec) or _is_builtin(spec, game) or spec == "":
        return None
    path = user_path(spec)
    # `Path.exists` would raise for too long a name.
    if not os.path.exists(path) or (path.suffix == ".py" and path.is_file()):  # noqa: PTH110
        return None
    return stored_agent(str(spec), load_stored(path))


def with_network(spec: AgentSpec, network: NetworkClass | str, game: str | Rules) -> AgentFactory:
    """The stored policy of a user's own network, with its class named again."""
    factory = _stored(spec, game)
    if not (factory and isinstance(factory.stored, Policy)):
        raise InputError(f"A network goes with a run folder or a policy file, and there is none at {brief(spec)}.")
    return stored_agent(factory.name, factory.stored.with_network(network_class(network), factory.name))


def _is_builtin(spec: object, game: str | Rules) -> bool:
    return isinstance(spec, str) and fold(spec) in map(fold, builtin_names(game))


def agent_factory(spec: AgentSpec, rules: Rules) -> AgentFactory:
    """The factory that `spec` names. It can also be an agent, an agent's class, a policy or a live SB3 model."""
    if factory := _stored(spec, rules):
        if factory.stored:
            factory.stored.check_fits(
                rules, f"The {'policy' if isinstance(factory.stored, Policy) else 'expert'} {factory.name}"
            )
        if isinstance(factory.stored, Policy) and factory.stored.own:
            factory.stored.own.check_named(factory.name)
        return factory
    if isinstance(spec, Agent):
        if spec.rules.observation_names != rules.observation_names:
            raise InputError(f"The agent was built for {spec.rules.summary()}, and cannot play {rules.summary()}.")
        return AgentFactory(type(spec).__name__, partial(_reseeded, spec))
    if _names_zip(spec):
        return learned(str(spec), sb3_policy(spec, rules), rules)
    if hasattr(spec, "policy_class"):
        return learned(type(spec).__name__, sb3_policy(spec, rules), rules)
    if callable(spec):
        if _is_agent_class(spec):
            check_methods(spec)
        return AgentFactory(getattr(spec, "__name__", "agent"), spec)
    name = str(spec).strip()
    if _is_builtin(name, rules):
        return builtin(name, rules)
    if isinstance(spec, str) and names_code(name):
        return AgentFactory(name, _agent_class(name))
    if re.search(r"[/\\.]", name):
        hint = " Your own agent is named as module:Class." if re.search(r"\.(py\b|[A-Z])", name) else ""
        raise InputError(f"There is no run folder or policy file at {name}.{hint}")
    unheard_of = unknown("agent", spec, builtin_names(rules))
    raise InputError(f"{unheard_of} Or give a run folder, a policy file, an SB3 zip or module:Class.")


def _reseeded(agent: Agent, rules: Rules, seed: int) -> Agent:
    agent.rng = np.random.default_rng(seed)
    return agent


def _agent_class(name: str) -> AgentMaker:
    found = import_class(name, "agent", "ballyhoo.Agent", _is_agent_class)
    check_methods(found)
    return found


def _is_agent_class(value: object) -> TypeGuard[type[Agent]]:
    return isinstance(value, type) and issubclass(value, Agent)


def start_of(spec: AgentSpec, rules: Rules) -> Policy:
    """The policy from which training is to start."""
    factory = _stored(spec, rules) or agent_factory(spec, rules)
    policy = factory.stored or getattr(factory.make(rules, 0), "policy", None)
    if not isinstance(policy, Policy):
        raise InputError(f"A run starts from `pretrained`, a run folder or a policy file, not from {factory.name}.")
    policy.check_fits(rules, f"The policy {factory.name}")
    return policy
