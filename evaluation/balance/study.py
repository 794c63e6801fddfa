"""Study whether a game is fair, and which of its choices matter: the work of `ballyhoo balance`."""

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.core.errors import whole_number
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.bans import worth_of_choices
from ballyhoo.evaluation.balance.cards import worth_of_cards
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.balance.design import Design, design_studies, own_yardstick
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.balance.self_play import self_play
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.evaluation.match import MAX_DEALS
from ballyhoo.evaluation.solve import solved

MIN_GAMES, MAX_GAMES = 100, 10**8


def balance(rules: Rules, agent: AgentFactory | None, games: int, seed: int = 0, deals: int | None = None) -> Balance:
    """Study the game as `agent` plays it or, with none, the strongest built-in agent that needs no long solve."""
    whole_number("games", games, MIN_GAMES, MAX_GAMES)
    whole_number("seed", seed, 0)
    if deals is not None:
        whole_number("deals", deals, 1, MAX_DEALS)
    (design,) = design_studies([rules], None if agent is None else [agent])
    return run_study(design, games, seed, deals)


def run_study(design: Design, games: int, seed: int, deals: int | None) -> Balance:
    """Play a study's games. All but those that measure the cards use the fixed set of `deals`, if there is one."""
    rules, agent = design.rules, design.player.entrant
    deals, notes = conditions(rules, [agent], deals)
    if rules.has_deal and len(choices_of(rules).decks(rules)) < 2:
        notes.append("A deck that is dealt out in full has no card to swap in, so its cards' worth is not measured.")
    with progress.bar("Studying the game", 3) as update:
        outcome = self_play(rules, agent, games, seed, deals)
        update(completed=1)
        choices, choices_method = worth_of_choices(design, games, seed, deals)
        update(completed=2)
        cards, cards_method = worth_of_cards(design, games, seed)
    return Balance(
        rules=rules,
        agent=design.player,
        card_agent=design.card_player.label if design.card_player else None,
        games=games,
        seed=seed,
        deals=deals,
        outcome=outcome,
        exact_first_seat=_exact_first_seat(design),
        objective=design.objective,
        choices=choices,
        cards=cards,
        choices_method=choices_method,
        cards_method=cards_method,
        notes=notes,
    )


def _exact_first_seat(design: Design) -> float | None:
    """The first seat's score, if the study's player plays perfectly for the win, in a game with no deal to sample."""
    yardstick = own_yardstick(design.player.entrant, design.rules)
    if yardstick and yardstick.exact and yardstick.objective == "win" and not design.rules.has_deal:
        return solved(design.rules).value
    return None
