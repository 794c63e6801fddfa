"""Find which of several agents does best against one opponent, in no more games than that takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.evaluation.luck import luck_watcher, without_luck
from ballyhoo.evaluation.match import Match, Outcome, chunks_of, versus
from ballyhoo.evaluation.results import Result
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.solvers.yardstick import Yardstick

# An agent that cannot beat the leader by this much score is not worth more games.
_NEGLIGIBLE = 5e-5


@dataclass(frozen=True)
class Entry:
    """One agent's part in a race. The winner's score is high by its luck too, so measure it again on other games."""

    agent: AgentFactory
    score: Estimate
    games: int


def race(
    rules: Rules,
    agents: Sequence[AgentFactory],
    opponent: AgentFactory,
    games: int,
    seed: int,
    luck_by: Yardstick | None = None,
) -> list[Entry]:
    """Play all the agents on the same games, and after each chunk drop those that are clearly behind the leader.

    Args:
        rules: The rules of every match.
        agents: The agents to compare. In a tie, the earlier wins.
        opponent: It takes all the other seats.
        games: The most that any agent plays.
        seed: Fixes the deals, the dice and the agents' own choices.
        luck_by: The yardstick with which to take out the luck, if any.

    Returns:
        An entry for each agent: first the winner, and then the others by score.
    """
    deals, _ = conditions(rules, [opponent, *agents], None, luck_by)
    watchers = [luck_watcher(luck_by)] if luck_by else []
    # The winner of one race may go on to another.
    field = repr([agent.name for agent in agents])
    matches = [Match(rules, versus(rules, agent, opponent), games, seed, deals, watchers, field) for agent in agents]
    outcomes: dict[int, Outcome] = {}
    running, chunks = list(range(len(agents))), chunks_of(games)
    with progress.bar("Comparing responses", len(chunks)) as update:
        for chunk in chunks:
            for place in running:
                update(status=agents[place].label)
                outcome = matches[place].play_chunk(chunk)
                outcomes[place] = outcomes[place] + outcome if chunk else outcome
            scores = {place: _scores(outcomes[place]) for place in running}
            leader = max(running, key=lambda place: scores[place].mean)
            # Each chunk is another chance to drop the best agent by bad luck, so the intervals allow for them all.
            gaps = {place: scores[place].minus(scores[leader]).estimate().one_of(len(chunks)) for place in running}
            running = [place for place in running if place == leader or not gaps[place].high < _NEGLIGIBLE]
            update(1)
            if len(running) == 1:
                break
    entries = [
        Entry(agents[place], Result(rules, opponent.name, outcome).headline, outcome["score"].count)
        for place, outcome in outcomes.items()
    ]
    winner = entries.pop(leader)
    return [winner, *sorted(entries, key=lambda entry: -entry.score.mean)]


def _scores(outcome: Outcome) -> Tally:
    return without_luck(outcome["score"], outcome["luck"]) if "luck" in outcome.tallies else outcome["score"]
