"""Find the strongest built-in agent for a set of rules, by proof where there is one and otherwise by play."""

from dataclasses import dataclass

from ballyhoo.agents.builtin import available, baselines
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import CHUNK, Match, versus
from ballyhoo.evaluation.tournament import tournament
from ballyhoo.solvers.judges import solver_for


@dataclass(frozen=True)
class Chosen:
    """An agent, and words to follow its name that say why it was chosen."""

    entrant: AgentFactory
    reason: str
    asked: bool = False


def strongest_quick(rules: Rules, games: int, seed: int) -> Chosen:
    """The winner of a short tournament among the agents that need not solve anything."""
    entrants = {name: entrant for name in (*baselines(rules), "pretrained") if (entrant := available(name, rules))}
    if len(entrants) == 1:
        return Chosen(entrants["random"], "which is the only baseline")
    played = tournament(rules, list(entrants.values()), min(games, CHUNK // 2), seed, None)
    winner, *others = played.standings
    return Chosen(entrants[winner], f"which came first in a short tournament with {', '.join(others)}")


def proven_best(rules: Rules) -> bool:
    """Whether `optimal` can play these rules, and aims at what they reward."""
    return available("optimal", rules) is not None and (solver_for(rules).objective == "score" or rules.pays_money)


def strongest(rules: Rules, quick: Chosen, games: int, seed: int, deals: int | None) -> Chosen:
    """`optimal` plays for money, so `quick`, the best of the others, takes its place if it clearly wins more."""
    if (optimal := available("optimal", rules)) is None:
        return Chosen(quick.entrant, f"{quick.reason}; these rules cannot be solved")
    score = Match(rules, versus(rules, quick.entrant, optimal), games, seed, deals).play()["score"].share()
    if score.side_of(1 / rules.players) > 0:
        return Chosen(quick.entrant, f"{quick.reason}, and scores {score.text()} against optimal")
    return Chosen(optimal, f"against which the best of the others, {quick.entrant.name}, scores {score.text()}")
