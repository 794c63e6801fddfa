"""Who plays in a balance study, and how its losses are measured.

Studies that are to be compared are designed together. They get one kind of player, one objective and one method, so
that only the rules differ between them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ballyhoo.agents.naming.builtin import available, baselines, builtin
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.instances import as_copies
from ballyhoo.agents.optimal import YardstickAgent
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import listed
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS, default_deals
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.conditions import is_text_agent
from ballyhoo.evaluation.tournament import tournament
from ballyhoo.solvers.yardstick import OBJECTIVES, Objective, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks, exact_solver

# The tournament that picks a baseline: its games a pairing, and how many sets of rules it is played under, at most.
_TRIAL_GAMES, _TRIAL_RULES = 2000, 5


@dataclass(frozen=True)
class Chosen:
    """The agent that plays every seat of a balance study.

    Attributes:
        entrant: The agent. Its `label` says who really plays.
        reason: Words to follow its name that say why it was chosen.
        asked: Whether the user named it.
    """

    entrant: AgentFactory
    reason: str
    asked: bool = False


@dataclass(frozen=True)
class Design:
    """All that is settled about a study before any of its games is played."""

    rules: Rules
    player: Chosen
    #: Who plays the many fresh deals that measure the cards, if there are cards to measure.
    card_player: AgentFactory | None
    #: What the verdicts go by.
    objective: Objective
    #: The objectives whose losses come from a yardstick. The others are counted.
    valued: tuple[Objective, ...]


def design_studies(rule_sets: Sequence[Rules], asked: Sequence[AgentFactory] | None) -> list[Design]:
    """A design for each set of rules. `asked` is the user's agent as it plays each, if the user named one."""
    if asked is None:
        name, reason = _strongest(rule_sets)
        players = [Chosen(builtin(name, rules), reason) for rules in rule_sets]
    else:
        if is_text_agent(asked[0], rule_sets[0]):
            raise InputError("A balance study plays its games many times over, so it does not take a text agent.")
        # A study seats one agent all round the table, and plays its games again, which no one object can safely do.
        players = [Chosen(as_copies(agent), "as asked", asked=True) for agent in asked]
    agents = [player.entrant for player in players]
    pairs = list(zip(agents, rule_sets, strict=True))

    can_value = [_can_value(agent, rules) for agent, rules in pairs]
    valued = tuple(objective for objective in OBJECTIVES if all(objective in each for each in can_value))
    plays_to_win = all(_objective_of(agent, rules) == "win" for agent, rules in pairs)
    objective: Objective = "win" if plays_to_win else "coins"
    return [
        Design(rules, player, card_player, objective, valued)
        for rules, player, card_player in zip(rule_sets, players, _card_players(agents, rule_sets), strict=True)
    ]


def own_yardstick(agent: AgentFactory, rules: Rules) -> Yardstick | None:
    """The yardstick by which the agent plays, if it does. An expert whose fit was cut off is refused."""
    built = agent.make(rules, 0)
    if type(built) is not YardstickAgent or built.yardstick.rules != rules:
        return None
    judge = getattr(built.yardstick, "networks", None)
    return Yardsticks(rules, judge).find(built.yardstick.objective)


def _objective_of(agent: AgentFactory, rules: Rules) -> Objective:
    """What the agent is known to play for, or else what the rules reward."""
    if yardstick := own_yardstick(agent, rules):
        return yardstick.objective
    return "coins" if rules.players == 1 else Yardsticks(rules).main_objective


def _can_value(agent: AgentFactory, rules: Rules) -> set[Objective]:
    """The objective of the agent's own yardstick; and beside it the coins, where the game is quick to solve again."""
    yardstick = own_yardstick(agent, rules)
    if yardstick is None:
        return set()
    yardsticks = Yardsticks(rules)
    if yardsticks.has("coins") and yardsticks.find("coins").is_quick(DEFAULT_DEALS) and choices_of(rules).solve_without:
        return {yardstick.objective, "coins"}
    return {yardstick.objective}


def _strongest(rule_sets: Sequence[Rules]) -> tuple[str, str]:
    """The name of the best built-in agent that suits all these rules with no long solve, and why it is."""
    scope = "these rules" if len(set(rule_sets)) == 1 else "all the rules compared"
    rewarded = [each.find() if each.has() else None for each in map(Yardsticks, rule_sets)]
    first = rewarded[0]
    if first and all(each and each.is_quick(DEFAULT_DEALS) and type(each) is type(first) for each in rewarded):
        if first.exact:
            return first.agent_name, "which plays perfectly"
        return first.agent_name, "which plays to win by a search and a fitted estimate"

    if not all(available("optimal", rules) for rules in rule_sets):
        why_not_optimal = "these rules" if len(set(rule_sets)) == 1 else "some of the rules compared"
        why_not_optimal += " cannot be solved"
    elif all(exact_solver(rules).is_quick(DEFAULT_DEALS) for rules in rule_sets):
        return "optimal", f"which plays for {rule_sets[0].money_name}, since no expert is fitted for {scope}"
    else:
        why_not_optimal = f"solving {scope} takes long, so ask for that with --agent optimal"
    name, reason = _strongest_without_solving(rule_sets)
    return name, f"{reason}; {why_not_optimal}"


def _strongest_without_solving(rule_sets: Sequence[Rules]) -> tuple[str, str]:
    """`pretrained`, if it was trained for each of these sets of rules; or else the best scripted baseline."""
    if all(_has_own_pretrained(rules) for rules in rule_sets):
        return "pretrained", "which was trained for the rules that it plays"
    names = baselines(rule_sets[0])
    if len(names) == 1:
        return names[0], "which is the only baseline"
    # The games that pick the player must not be those that measure it, and must be the same for every seed of a sweep.
    seed = derive_seed(0, "choosing a player") % 2**62
    distinct = list(dict.fromkeys(rule_sets))
    places: Counter[str] = Counter()
    for rules in distinct[:: -(-len(distinct) // _TRIAL_RULES)]:
        played = tournament(rules, [builtin(name, rules) for name in names], _TRIAL_GAMES, seed, None)
        places.update({name: place for place, name in enumerate(played.standings)})
    # Baselines are listed weakest first, so a tie goes to the last.
    winner = min(reversed(names), key=lambda name: places[name])
    others = listed(name for name in names if name != winner)
    return winner, f"which came first in a short tournament with {others}"


def _has_own_pretrained(rules: Rules) -> bool:
    agent = available("pretrained", rules)
    return agent is not None and agent.make(rules, 0).policy.rules == rules  # type: ignore[attr-defined]


def _card_players(agents: Sequence[AgentFactory], rule_sets: Sequence[Rules]) -> list[AgentFactory | None]:
    """The study's own player; but one that solves or searches is too slow for so many deals."""
    has_cards = [bool(choices_of(rules).decks(rules)) for rules in rule_sets]
    built = (agent.make(rules, 0) for agent, rules in zip(agents, rule_sets, strict=True))
    if any(has_cards) and any(isinstance(agent, YardstickAgent) or default_deals(agent) for agent in built):
        name, _ = _strongest_without_solving(rule_sets)
        agents = [builtin(name, rules) for rules in rule_sets]
    return [agent if measured else None for agent, measured in zip(agents, has_cards, strict=True)]
