"""The one place where whatever a user calls an agent becomes an `AgentFactory`.

A name is tried in this order: a built-in agent, a run folder or a file of weights, an SB3 zip, and `module:Class`.
Any name of a policy can be followed by `+sample`.
"""

import os
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.faults import check_methods
from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.learned.own_network import NetworkClass, network_class
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.learned.stored import agent_in_file, stored_agent
from ballyhoo.agents.naming.builtin import baseline_classes, builtin, builtin_names
from ballyhoo.agents.naming.factory import SAMPLE, AgentFactory, AgentSpec, names_code, without_sample
from ballyhoo.agents.naming.instances import only_instance, reseeded
from ballyhoo.agents.optimal import YardstickAgent
from ballyhoo.core.errors import InputError, brief, fold, require_extra, unknown
from ballyhoo.core.files import File, user_path
from ballyhoo.core.importing import import_class
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import EXPERT_FILE, ValueNetworks
from ballyhoo.solvers.yardsticks import Yardsticks

JudgeSpec = File | ValueNetworks | AgentFactory | None


def agent_factory(spec: AgentSpec, rules: Rules) -> AgentFactory:
    """The agent that `spec` names, or an `InputError` that says why it cannot play these rules.

    `spec` can also be an agent, an agent's class, a policy or a live SB3 model.
    """
    if factory := stored_factory(spec, rules):
        _check_can_play(factory, rules)
        return factory
    if (greedy := _sampled_name(spec)) is not None:
        return sampling(agent_factory(greedy, rules))
    if isinstance(spec, Agent):
        return _from_instance(spec, rules)
    if hasattr(spec, "policy_class"):
        return _from_sb3(type(spec).__name__, spec, rules)
    if hasattr(spec, "load_state_dict") or not (callable(spec) or isinstance(spec, str | os.PathLike)):
        raise InputError(
            f"An agent is a name, a path, a `ballyhoo.Policy`, a `ballyhoo.Agent` or its class, or an SB3 model, not "
            f"{brief(spec)}."
        )
    if callable(spec):
        return _from_maker(getattr(spec, "__name__", "agent"), spec, rules)
    name = str(spec).strip()
    if _is_builtin(spec, rules):
        return builtin(name, rules)
    if _sb3_zip(spec):
        return _from_sb3(str(spec), spec, rules)
    if isinstance(spec, str) and names_code(name):
        return _from_maker(name, import_class(name, "agent", "ballyhoo.Agent", _is_agent_class), rules)
    if re.search(r"[/\\.]", name) or isinstance(spec, os.PathLike):
        hint = " Your own agent is named as module:Class." if re.search(r"\.(py\b|[A-Z])", name) else ""
        raise InputError(f"There is no run folder or policy file at {name}.{hint}")
    unheard_of = unknown("agent", spec, builtin_names(rules))
    raise InputError(f"{unheard_of} Or give a run folder, a policy file, an SB3 zip or module:Class.")


def stored_factory(spec: Any, game: str | Rules) -> AgentFactory | None:
    """The agent, if `spec` is a policy or an expert, or the path of one. These need no rules: they bring their own."""
    if isinstance(spec, AgentFactory):
        return spec
    if isinstance(spec, Policy):
        return stored_agent("learned", spec)
    if isinstance(spec, ValueNetworks):
        return stored_agent(spec.name, spec)
    if (greedy := _sampled_name(spec)) is not None:
        factory = stored_factory(greedy, game)
        return factory and sampling(factory)
    if not isinstance(spec, str | os.PathLike) or spec == "" or _is_builtin(spec, game) or _sb3_zip(spec):
        return None
    path = user_path(spec)
    # `Path.exists` would raise for too long a name.
    if os.path.exists(path):  # noqa: PTH110
        is_script = path.suffix == ".py" and path.is_file()
        return None if is_script else agent_in_file(str(spec), path)
    if isinstance(spec, str) and "@" in spec and names_code(spec):
        run, _, network = spec.rpartition("@")
        return replace(with_network(run, network, game), name=spec)
    return None


def with_network(spec: AgentSpec, network: NetworkClass | str, game: str | Rules) -> AgentFactory:
    """The stored policy of a user's own network, with its class named again."""
    factory = stored_factory(spec, game)
    if not (factory and isinstance(factory.stored, Policy)):
        raise InputError(f"A network goes with a run folder or a policy file, and there is none at {brief(spec)}.")
    policy = factory.stored.with_network(network_class(network), factory.name)
    return replace(factory, stored=policy, make=partial(LearnedAgent, policy, sample=draws_moves(factory)))


def sampling(factory: AgentFactory) -> AgentFactory:
    """An agent that draws its moves from the given agent's policy."""
    policy = policy_of(factory)
    if policy is None:
        raise InputError(f"Only a trained policy can draw its moves, and {factory.name} is not one.")
    if draws_moves(factory):
        return factory
    return replace(factory, name=factory.name + SAMPLE, make=partial(LearnedAgent, policy, sample=True), instance=None)


def policy_of(factory: AgentFactory) -> Policy | None:
    """The policy that is all there is to the agent's play, if it has one."""
    source = _source_of(factory)
    if type(source) is LearnedAgent:
        return source.policy
    return source if isinstance(source, Policy) else None


def draws_moves(factory: AgentFactory) -> bool:
    """Whether it is a policy that draws its moves."""
    source = _source_of(factory)
    if type(source) is LearnedAgent:
        return source.sample
    return isinstance(factory.make, partial) and factory.make.keywords.get("sample", False)


def _source_of(factory: AgentFactory) -> object:
    """The policy or the instance from which this module made the factory, if it did."""
    make = factory.make
    return make.args[0] if isinstance(make, partial) and make.func in (LearnedAgent, reseeded) else None


def start_of(spec: AgentSpec, rules: Rules) -> Policy:
    """The policy from which training is to start."""
    factory = stored_factory(spec, rules) or agent_factory(spec, rules)
    if isinstance(spec, str) and draws_moves(factory):
        raise InputError(f"Training always draws its moves, so leave {SAMPLE} out of {factory.name}.")
    policy = factory.stored or getattr(factory.make(rules, 0), "policy", None)
    if not isinstance(policy, Policy):
        raise InputError(
            f"A run starts from `pretrained`, a run folder, a policy file or an SB3 model, not from {factory.name}."
        )
    policy.check_fits(rules, f"The policy {factory.name}")
    return policy


def judged_by(spec: JudgeSpec, rules: Rules) -> Yardsticks:
    """The yardsticks for these rules, with the fitted expert that `spec` names, if any, as the judge of the win."""
    if spec is None or (isinstance(spec, str) and fold(spec) == "expert"):
        return Yardsticks(rules)
    factory = agent_factory(spec, rules)
    if factory.networks is None:
        raise InputError(f"A judge is a folder that `ballyhoo train --expert` wrote, which {factory.name} is not.")
    return Yardsticks(rules, factory.networks)


def sb3_policy(model: Any, rules: Rules) -> Policy:
    """The network of a Stable-Baselines3 model, live or in its zip, as a policy for these rules."""
    require_extra("train", "An SB3 model", "torch")
    from ballyhoo.agents.learned.sb3_network import live_network
    from ballyhoo.agents.learned.sb3_zip import zipped_network

    if isinstance(model, str | os.PathLike):
        return zipped_network(_sb3_zip(model) or user_path(model)).policy(rules)
    return live_network(model).policy(rules)


def _sampled_name(spec: object) -> str | None:
    """What comes before `+sample` in a name, unless the whole of it is the name of a file."""
    is_name = isinstance(spec, str | os.PathLike) and not os.path.exists(user_path(spec))  # noqa: PTH110
    return without_sample(str(spec)) if is_name else None


def _is_builtin(spec: object, game: str | Rules) -> bool:
    """A built-in name wins over a folder of that name."""
    return isinstance(spec, str) and fold(spec) in map(fold, builtin_names(game))


def _sb3_zip(spec: object) -> Path | None:
    """The zip that a path names. `model.save` adds `.zip` to a name with no suffix, and keeps any other name."""
    if not isinstance(spec, str | os.PathLike) or spec == "":
        return None
    path = user_path(spec)
    if path.suffix.casefold() == ".zip" or (os.path.isfile(path) and zipfile.is_zipfile(path)):  # noqa: PTH113
        return path
    has_weights = any(os.path.isfile(it) for it in (path, path / POLICY_FILE.name, path / EXPERT_FILE.name))  # noqa: PTH113
    with_suffix = Path(f"{path}.zip")
    return with_suffix if os.path.isfile(with_suffix) and not has_weights else None  # noqa: PTH113


def _check_can_play(factory: AgentFactory, rules: Rules) -> None:
    if isinstance(factory.stored, ValueNetworks):
        factory.stored.check_fits(rules, f"The expert {factory.name}")
    elif factory.stored:
        factory.stored.check_fits(rules, f"The policy {factory.name}")
        if factory.stored.own:
            factory.stored.own.check_named(factory.name)


def _from_sb3(name: str, model: Any, rules: Rules) -> AgentFactory:
    """A model does not say which rules it was trained under, so it brings none."""
    return replace(stored_agent(name, sb3_policy(model, rules)), stored=None)


def _from_maker(name: str, make: Any, rules: Rules) -> AgentFactory:
    if _is_agent_class(make):
        check_methods(make)
    if make in baseline_classes(rules).values():
        return AgentFactory(name, make, memoryless=True)
    return AgentFactory(name, make, instance=only_instance(make, rules))


def _from_instance(agent: Agent, rules: Rules) -> AgentFactory:
    if agent.rules.observation_names != rules.observation_names:
        raise InputError(f"The agent was built for {agent.rules.summary()}, and cannot play {rules.summary()}.")
    stock_network = type(agent) is LearnedAgent and agent.policy.own is None
    ours = stock_network or type(agent) in (YardstickAgent, *baseline_classes(rules).values())
    note = "" if agent.rules == rules else f"was built for {agent.rules.summary()}, not for these rules"
    name, make = type(agent).__name__, partial(reseeded, agent)
    return AgentFactory(name, make, note=note, memoryless=ours, instance=None if ours else agent)


def _is_agent_class(value: object) -> TypeGuard[type[Agent]]:
    return isinstance(value, type) and issubclass(value, Agent)
