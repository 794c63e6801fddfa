"""The conditions of some matches: where their deals come from, and what a reader should know of the agents."""

from collections.abc import Sequence

from ballyhoo.agents.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.actors import DEFAULT_DEALS, default_deals
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.yardstick import Yardstick


def conditions(
    rules: Rules, entrants: Sequence[AgentFactory], deals: int | None, yardstick: Yardstick | None = None
) -> tuple[int | None, list[str]]:
    """The size of the fixed set of deals, or None for fresh deals; and the notes for a reader.

    Unless `deals` says otherwise, deals are fixed if an entrant must solve each hand, or if the `yardstick` that
    watches the matches must. Each agent is built once, so one that cannot play these rules is refused before any game.
    """
    if deals is not None and not rules.has_deal:
        raise InputError(f"{rules.title} has no deal, so a fixed set of deals does not apply.")
    agents = [entrant.make(rules, 0) for entrant in entrants]
    if deals is None:
        deals = DEFAULT_DEALS if yardstick and yardstick.solves_deals else default_deals(*agents)
    notes = [note for entrant, agent in zip(entrants, agents, strict=True) for note in entrant.notes_on(agent)]
    if deals is not None:
        notes.append(f"Hands come from a fixed, seeded set of {deals:,} deals, and intervals are by deal.")
    return deals, list(dict.fromkeys(notes))
