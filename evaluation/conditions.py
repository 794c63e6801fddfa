"""The conditions of some matches: where their deals come from, and what a reader should know of the agents."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import counted
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS, default_deals
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.questions import speaks
from ballyhoo.evaluation.text_matches import TextEntrant
from ballyhoo.solvers.yardstick import Yardstick

_USES = {
    "training_deals": "Training drew its hands from",
    "deals": "The matches were played on",
    "regret_deals": "The regret was measured on",
}


class Survey(NamedTuple):
    """What building each entrant once has shown.

    Attributes:
        deals: The size of the fixed set of deals, or None for fresh deals.
        notes: What a reader should know.
        entrants: The same entrants, of which each that replies in words is now a `TextEntrant`.
    """

    deals: int | None
    notes: list[str]
    entrants: list[AgentFactory]


def survey(
    rules: Rules,
    entrants: Sequence[AgentFactory],
    deals: int | None,
    yardstick: Yardstick | None = None,
    built: Sequence[Agent] = (),
) -> Survey:
    """Build each agent once, so that one that cannot play these rules is refused before any game.

    Unless `deals` says otherwise, deals are fixed if an entrant must solve each hand, or if the `yardstick` that
    watches the matches must. `built` has the agents of the first entrants, if the caller has them already.
    """
    if deals is not None and not rules.has_deal:
        raise InputError(f"{rules.title} has no deal, so a fixed set of deals does not apply.")
    agents = [*built, *(entrant.make(rules, 0) for entrant in entrants[len(built) :])]
    if deals is None:
        deals = DEFAULT_DEALS if yardstick and yardstick.solves_deals else default_deals(*agents)
    notes = [note for entrant, agent in zip(entrants, agents, strict=True) for note in entrant.notes_on(agent)]
    if deals is not None:
        notes.append(f"Hands come from {fixed_set(deals)}, and intervals are by deal.")
    notes += [
        f"{entrant.name} is one object, so it is never shown a game twice. A class would get narrower intervals."
        for entrant in entrants
        if entrant.instance is not None
    ]
    return Survey(deals, list(dict.fromkeys(notes)), list(map(_marked, entrants, agents)))


def conditions(
    rules: Rules, entrants: Sequence[AgentFactory], deals: int | None, yardstick: Yardstick | None = None
) -> tuple[int | None, list[str]]:
    """The deals and the notes of a `survey`."""
    found = survey(rules, entrants, deals, yardstick)
    return found.deals, found.notes


def fixed_set(deals: int) -> str:
    """What every note calls a fixed set of deals."""
    return f"a fixed, seeded set of {counted(deals, 'deal')}"


def deal_notes(documents: Iterable[Mapping[str, Any]], uses: Sequence[str] = tuple(_USES)) -> list[str]:
    """Sentences on each fixed set of deals that the JSON of some runs' evaluations records, under the keys `uses`."""
    found = (f"{_USES[use]} {fixed_set(it[use])}." for it in documents for use in uses if it.get(use))
    return list(dict.fromkeys(found))


def _marked(entrant: AgentFactory, agent: Agent) -> AgentFactory:
    if not speaks(agent):
        return entrant
    known = {field.name: getattr(entrant, field.name) for field in fields(AgentFactory)}
    return TextEntrant(**known, identity=str(agent.identity) if agent.identity else None)


def is_text_agent(entrant: AgentFactory, rules: Rules) -> bool:
    """Whether it replies in words. One that cannot be built is not, and fails where it is to play."""
    with suppress(Exception):
        return speaks(entrant.make(rules, 0))
    return False
