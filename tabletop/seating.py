"""Who sits where: from people and agents to a full table."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.builtin import available, builtin_names, usual_opponent
from ballyhoo.agents.factory import AgentLoader, AgentSpec, names_code
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.core.wording import YOU, counted
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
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


def listed_agents(agents: Agents) -> list[AgentSpec]:
    if agents is None:
        return []
    return list(agents) if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]


def house_agent(rules: Rules) -> str:
    """`pretrained`, if one can play these rules."""
    return "pretrained" if available("pretrained", rules) else usual_opponent(rules)


def seat(
    rules: Rules, people: Sequence[str | None], specs: Sequence[AgentSpec], seed: int, load: AgentLoader
) -> Seating:
    """People first, None being one with no name, and then the agents. A lone agent takes all the seats left."""
    free, notes = rules.players - len(people), []
    if not specs and free > 0:
        specs = [house_agent(rules)]
        notes += [f"No pretrained agent fits these rules, so {specs[0]} stands in."] * (specs != ["pretrained"])
    if len(specs) == 1 and free > 1:
        specs = list(specs) * free
    if len(specs) != free:
        given = [counted(len(people), "person", "people")] * bool(people) + [counted(len(specs), "agent")] * bool(specs)
        raise InputError(
            f"{rules.summary()} has {counted(rules.players, 'seat')}, not {len(people) + len(specs)} "
            f"({' and '.join(given)}). Name one agent for each seat that is left, or one for all of them."
        )
    named = [_person(name) for name in people if name is not None]
    if len({fold(name) for name in named}) < len(named):
        raise InputError(f"Two people cannot share a name: {', '.join(named)}.")
    built = [(None, None)] * len(people) + [_build(spec, rules, seed, load) for spec in specs]
    alone = sum(agent is None for _, agent in built) == 1
    wishes = [
        _person(name)
        if name is not None
        else _title(label, rules)
        if label
        else YOU
        if alone
        else f"Player {place + 1}"
        for place, (name, (label, _)) in enumerate(zip([*people, *[None] * len(specs)], built, strict=True))
    ]
    players = tuple(Player(name=name, agent=label) for name, (label, _) in zip(_distinct(wishes), built, strict=True))
    return _seating(players, [agent for _, agent in built], notes)


def reseat(record: GameRecord, specs: Sequence[AgentSpec], load: AgentLoader) -> Seating:
    """The table of a record. `specs`, if given, take over its agents' seats, in order."""
    seats = [place for place, player in enumerate(record.players) if player.agent is not None]
    if len(specs) not in (0, len(seats), min(len(seats), 1)):
        raise InputError(f"This game has {counted(len(seats), 'seat')} for agents, not {len(specs)}.")
    players = list(record.players)
    built: list[Agent | None] = [None] * len(players)
    for turn, place in enumerate(seats):
        if specs:
            label, built[place] = _build(specs[turn % len(specs)], record.rules, record.seed, load)
            if label != players[place].agent:
                players[place] = Player(
                    name=_title(label, record.rules) if label else f"Player {place + 1}", agent=label
                )
        else:
            built[place] = _recorded_agent(str(players[place].agent), record, load)
    names = _distinct([player.name for player in players])
    renamed = (Player(name=name, agent=player.agent) for name, player in zip(names, players, strict=True))
    return _seating(tuple(renamed), built, [])


def _recorded_agent(label: str, record: GameRecord, load: AgentLoader) -> Agent | None:
    if names_code(label):
        raise InputError(
            f"The record's agent {brief(label)} would import code, which a file may never do. "
            f"If you trust it, name it yourself: --vs {label[:200]}"
        )
    try:
        return _build(label, record.rules, record.seed, load)[1]
    except InputError as error:
        raise InputError(f"The record's agent cannot play. {error} Name another with --vs.") from None


def _seating(players: tuple[Player, ...], agents: Sequence[Agent | None], notes: Sequence[str]) -> Seating:
    told = [
        f"{p.agent} {note}." for p, agent in zip(players, agents, strict=True) if (note := getattr(agent, "note", ""))
    ]
    return Seating(players, tuple(agents), tuple(dict.fromkeys([*notes, *told])))


def is_human(spec: AgentSpec) -> bool:
    """Whether it stands for another person."""
    return isinstance(spec, str) and fold(spec) == HUMAN


def _build(spec: AgentSpec, rules: Rules, seed: int, load: AgentLoader) -> tuple[str | None, Agent | None]:
    """An agent, and what a record calls it."""
    if is_human(spec):
        return None, None
    entered = load(spec, rules)
    return entered.name, entered.make(rules, derive_seed(seed, "agent"))


def _person(name: str) -> str:
    try:
        return Player.parse({"name": name, "agent": None}).name
    except InputError as error:
        raise InputError(f"A person's {error}") from None


def _title(label: str, rules: Rules) -> str:
    """A short name for an agent, with room for a number."""
    if label in builtin_names(rules):
        return label.capitalize()
    path = PurePath(os.path.normpath(label))
    short = label.rpartition(":")[2] if names_code(label) else path.parent.name if path.stem == "policy" else path.stem
    return "".join(filter(str.isprintable, short))[: MAX_NAME - 2].strip() or "Agent"


def _distinct(names: Sequence[str]) -> list[str]:
    """Namesakes get their seats' numbers."""
    counts = Counter(map(fold, names))
    return [name if counts[fold(name)] == 1 else f"{name[: MAX_NAME - 2]} {n}" for n, name in enumerate(names, 1)]
