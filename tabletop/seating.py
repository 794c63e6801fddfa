"""Who sits where: from people and agents to a full table."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.builtin import available, builtin_names, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec, names_code
from ballyhoo.agents.naming.names import agent_factory, policy_of
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.core.wording import YOU, counted
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.tabletop.record import MAX_NAME, GameRecord, Player

# In a list of agents, this stands for another person.
HUMAN = "human"

Agents = Sequence[AgentSpec] | AgentSpec | None


@dataclass(frozen=True)
class Seating:
    """The players, each one's agent or None, and anything that they should be told about it."""

    players: tuple[Player, ...]
    agents: tuple[Agent | None, ...]
    notes: tuple[str, ...] = ()
    #: The networks of any seated experts that the user fitted.
    experts: tuple[ValueNetworks, ...] = ()


def listed_agents(agents: Agents) -> list[AgentSpec]:
    if agents is None:
        return []
    return list(agents) if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]


def house_agent(rules: Rules) -> str:
    """`pretrained`, if one can play these rules."""
    return "pretrained" if available("pretrained", rules) else usual_opponent(rules)


def seat(rules: Rules, people: Sequence[str | None], specs: Sequence[AgentSpec], seed: int) -> Seating:
    """People first, None being one with no name, and then the agents. A lone agent takes all the seats left."""
    free, notes = rules.players - len(people), []
    if not specs and free > 0:
        specs = [house_agent(rules)]
        if specs != ["pretrained"]:
            notes.append(f"No pretrained agent fits these rules, so {specs[0]} stands in.")
    if len(specs) == 1 and free > 1:
        specs = list(specs) * free
    if len(specs) != free:
        given = [counted(len(people), "person", "people")] if people else []
        given += [counted(len(specs), "agent")] if specs else []
        raise InputError(
            f"{rules.summary()} has {counted(rules.players, 'seat')}, not {len(people) + len(specs)} "
            f"({' and '.join(given)}). Name one agent for each seat that is left, or one for all of them."
        )
    named = [_person(name) for name in people if name is not None]
    if len({fold(name) for name in named}) < len(named):
        raise InputError(f"Two people cannot share a name: {', '.join(named)}.")
    entrants = [None] * len(people) + [_entrant(spec, rules) for spec in specs]
    names = []
    for place, entrant in enumerate(entrants):
        if entrant:
            names.append(_title(entrant, rules))
        elif place < len(people) and (name := people[place]) is not None:
            names.append(_person(name))
        else:
            names.append(YOU if entrants.count(None) == 1 else f"Player {place + 1}")
    return _seating(rules, seed, names, entrants, notes)


def reseat(record: GameRecord, specs: Sequence[AgentSpec]) -> Seating:
    """The table of a record. `specs`, if given, take over its agents' seats, in order."""
    seats = [place for place, player in enumerate(record.players) if player.agent is not None]
    if len(specs) not in (0, len(seats), min(len(seats), 1)):
        raise InputError(f"This game has {counted(len(seats), 'seat')} for agents, not {len(specs)}.")
    names = [player.name for player in record.players]
    entrants: list[AgentFactory | None] = [None] * len(names)
    for turn, place in enumerate(seats):
        recorded = str(record.players[place].agent)
        if not specs:
            entrants[place] = _recorded_entrant(recorded, record.rules)
            continue
        entrant = entrants[place] = _entrant(specs[turn % len(specs)], record.rules)
        if entrant is None:
            names[place] = f"Player {place + 1}"
        elif entrant.name != recorded:
            names[place] = _title(entrant, record.rules)
    return _seating(record.rules, record.seed, names, entrants, [])


def is_human(spec: AgentSpec) -> bool:
    """Whether it stands for another person."""
    return isinstance(spec, str) and fold(spec) == HUMAN


def _entrant(spec: AgentSpec, rules: Rules) -> AgentFactory | None:
    return None if is_human(spec) else agent_factory(spec, rules)


def _recorded_entrant(name: str, rules: Rules) -> AgentFactory | None:
    if names_code(name):
        raise InputError(
            f"The record's agent {brief(name)} would import code, which a file may never do. "
            f"If you trust it, name it yourself: --vs {name[:200]}"
        )
    try:
        return _entrant(name, rules)
    except InputError as error:
        raise InputError(f"The record's agent cannot play. {error} Name another with --vs.") from None


def _seating(
    rules: Rules, seed: int, names: Sequence[str], entrants: Sequence[AgentFactory | None], notes: list[str]
) -> Seating:
    """A seating in which each seat has an agent of its own, so none sees another's cards."""
    players, agents = [], []
    for name, entrant in zip(_distinct(names), entrants, strict=True):
        agent = entrant.make(rules, derive_seed(seed, "agent")) if entrant else None
        players.append(Player(name=name, agent=entrant.name if entrant else None))
        agents.append(agent)
        if entrant and agent:
            notes += entrant.notes_on(agent)
    experts = tuple(entrant.networks for entrant in entrants if entrant and entrant.networks)
    return Seating(tuple(players), tuple(agents), tuple(dict.fromkeys(notes)), experts)


def _person(name: str) -> str:
    try:
        return Player.parse({"name": name, "agent": None}).name
    except InputError as error:
        raise InputError(f"A person's {error}") from None


def _title(entrant: AgentFactory, rules: Rules) -> str:
    """A short name for an agent, with room for a number."""
    label, policy = entrant.name, policy_of(entrant)
    if label in builtin_names(rules):
        return label.capitalize()
    path = PurePath(os.path.normpath(label))
    file_name = path.parent.name if path.stem == "policy" else path.stem
    short = label.rpartition(":")[2] if names_code(label) else file_name
    mark = " (taught)" if policy and policy.teacher else ""
    return ("".join(filter(str.isprintable, short))[: MAX_NAME - 2 - len(mark)].strip() or "Agent") + mark


def _distinct(names: Sequence[str]) -> list[str]:
    """Namesakes get their seats' numbers."""
    counts = Counter(map(fold, names))
    return [name if counts[fold(name)] == 1 else f"{name[: MAX_NAME - 2]} {n}" for n, name in enumerate(names, 1)]
