"""Study whether a game is fair, and which of its choices matter: the work of `ballyhoo balance`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from ballyhoo.agents.builtin import ExpertMaker, available, builtin
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.core.errors import whole_number
from ballyhoo.envs.adapters.actors import default_deals
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.balance.self_play import self_play
from ballyhoo.evaluation.balance.strongest import Chosen, proven_best, strongest, strongest_quick
from ballyhoo.evaluation.balance.worth import Worth, choices_of, worth_of_cards, worth_of_choices
from ballyhoo.evaluation.evaluate import conditions
from ballyhoo.evaluation.match import MAX_DEALS, Match, chunks_of, combine
from ballyhoo.evaluation.solve import solved
from ballyhoo.solvers.judges import needs_expert, solver_for, win_solver
from ballyhoo.solvers.solver import Solver

MIN_GAMES, MAX_GAMES = 100, 10**8
# Regret has no luck in it, so it needs fewer games. A card is in few hands, so it needs more.
_EXACT_SHARE, _CARD_MULTIPLE = 0.15, 3


def balance(rules: Rules, agent: AgentFactory | None, games: int, seed: int = 0, deals: int | None = None) -> Balance:
    """Study the game as `agent` plays it or, with none, the strongest built-in agent.

    `deals` is the size of the pool wherever the solver plays; other agents get fresh deals.
    """
    whole_number("games", games, MIN_GAMES, MAX_GAMES)
    whole_number("seed", seed, 0)
    if agent is None and needs_expert(rules):
        expert = available("expert", rules)
    else:
        expert = agent if agent and isinstance(agent.make, ExpertMaker) else None
    # The solvers judge the choices wherever they can, since their losses have no luck in them.
    solves = agent is None or expert or agent.make == getattr(available("optimal", rules), "make", None)
    optimal = available("optimal", rules) if solves else None
    pool, _ = conditions(rules, list(filter(None, [agent, optimal])), deals)
    if pool is not None:
        whole_number("deals", pool, 1, MAX_DEALS)
    decks = choices_of(rules).decks(rules)

    def worths(player: AgentFactory, solver: Solver | None, deals: int | None) -> tuple[list[Worth], str]:
        played = round(games * _EXACT_SHARE) if solver else games
        return worth_of_choices(Match(rules, [player] * rules.players, played, seed, deals), solver)

    with progress.task("Studying the game", 4) as update:
        chosen, quick = _agents(rules, agent, expert, games, seed, pool)
        update(completed=1)
        entrant = chosen.entrant
        own_pool, notes = conditions(
            rules, [entrant], deals if expert or entrant == (agent or optimal or entrant) else None
        )
        outcome = combine(self_play(rules, entrant, games, seed, own_pool, part) for part in chunks_of(games))
        update(completed=2)
        exact = solver_for(rules).objective if optimal else ""
        found = [worths(expert, win_solver(rules, expert.networks), deals)] if expert else []
        found += (
            [worths(optimal, solver_for(rules), pool)] if optimal else [] if expert else [worths(entrant, None, pool)]
        )
        # The score is the first judge's, and the money the last's.
        choices = [replace(one, money=other.money) for one, other in zip(found[0][0], found[-1][0], strict=True)]
        choices_method = f" For {rules.money_name}: ".join(filter(None, (method for _, method in found)))
        update(completed=3)
        dealt = Match(rules, [quick().entrant] * rules.players, games * _CARD_MULTIPLE, seed) if decks else None
        cards = worth_of_cards(dealt) if dealt else []
    if rules.has_deal and len(decks) < 2:
        notes.append("A deck that is dealt out in full has no card to swap in, so its cards' worth is not measured.")
    first_seat, unit = solved(rules).value if exact == "score" else None, "money" if rules.pays_money else "score"
    findings = choices, cards, choices_method, _cards_method(dealt) if dealt else "", notes
    return Balance(
        rules, chosen, games, seed, pool, outcome, first_seat, "score" if expert else exact or unit, *findings
    )


def _agents(
    rules: Rules, agent: AgentFactory | None, expert: AgentFactory | None, games: int, seed: int, deals: int | None
) -> tuple[Chosen, Callable[[], Chosen]]:
    """The agent for the study, and a way to get the best one that can play many fresh deals."""
    quick = cache(partial(strongest_quick, rules, games, seed))
    if agent:
        asked = Chosen(agent, "as asked", True)
        return asked, quick if expert or default_deals(agent.make(rules, 0)) else lambda: asked
    if expert:
        return Chosen(expert, "which plays to win by exact dice and a fitted estimate"), quick
    if proven_best(rules):
        return Chosen(builtin("optimal", rules), "which plays perfectly"), quick
    return strongest(rules, quick(), games, seed, deals), quick


def _cards_method(match: Match) -> str:
    return (
        f"For each deck, one seat of {match.lineup[0].name} had a card changed for a random one left in the deck, and "
        f"played the same {match.games:,} games again. A negative loss means that the card is worse than average."
    )
