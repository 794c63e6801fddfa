"""Every agent against every other: the work of `ballyhoo tournament`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, islice, permutations

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import File
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import survey
from ballyhoo.evaluation.luck import LUCK_NOTE, luck_watcher, luck_yardstick
from ballyhoo.evaluation.match import DEFAULT_GAMES, InOrder, Match, Outcome, combine, here, versus
from ballyhoo.evaluation.standings import Pairing, Tournament
from ballyhoo.evaluation.text_costs import TEXT_GAMES
from ballyhoo.evaluation.text_matches import TextMatches, text_seats
from ballyhoo.solvers.yardsticks import Yardsticks

MAX_AGENTS = 32


def pairings(rules: Rules, agents: int) -> list[Pairing]:
    """The matches to play. Above two players, one A among Bs is a different match from one B among As."""
    if not 2 <= agents <= MAX_AGENTS:
        raise InputError(f"A tournament takes 2 to {MAX_AGENTS} agents, not {agents:,}.")
    if rules.players == 1:
        return [(agent, agent) for agent in range(agents)]
    if rules.players == 2:
        return list(combinations(range(agents), 2))
    return list(permutations(range(agents), 2))


def tournament(
    rules: Rules,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    *,
    yardsticks: Yardsticks | None = None,
    luck_adjusted: bool = False,
    replies: File | None = None,
    in_order: InOrder = here,
    advance: Callable[[int], object] = lambda games: None,
) -> Tournament:
    """Play every pairing on the same deals and dice. The other arguments are as for `evaluate`.

    `in_order` runs the matches that have no text agent. The rest come after them, here, where their replies are kept.
    """
    pairs = pairings(rules, len(entrants))
    if twice := [name for name, count in Counter(entrant.name for entrant in entrants).items() if count > 1]:
        raise InputError(f"The agent {brief(twice[0])} is entered twice. Each needs a name of its own.")
    yardsticks = yardsticks or Yardsticks(rules)
    luck_by = luck_yardstick(yardsticks) if luck_adjusted else None
    deals, notes, entrants = survey(rules, entrants, deals, luck_by)
    if games is DEFAULT_GAMES:
        games = TEXT_GAMES if text_seats(entrants) else int(games)
    watchers = [luck_watcher(luck_by)] if luck_by else []
    lineups = {(one, other): versus(rules, entrants[one], entrants[other]) for one, other in pairs}
    matches = {pair: Match(rules, lineup, games, seed, deals, watchers) for pair, lineup in lineups.items()}
    measure = "money" if rules.players == 1 else "score"
    spoken = TextMatches(rules, entrants, seed, replies)
    with spoken, progress.bar("Playing", games * len(matches)) as update:
        spoken.announce(games * sum(map(text_seats, lineups.values())))

        def report(more_games: int) -> None:
            update(more_games)
            advance(more_games)

        def reported(part: Outcome) -> Outcome:
            report(part[measure].count)
            return part

        quick = {pair: match for pair, match in matches.items() if not spoken.takes(match)}
        tasks = (partial(_play_chunk, match, chunk, measure) for match in quick.values() for chunk in match.chunks)
        parts = map(reported, in_order(tasks))
        outcomes = {pair: combine(islice(parts, len(match.chunks))) for pair, match in quick.items()}
        outcomes |= {pair: spoken.play(match, report) for pair, match in matches.items() if pair not in quick}
    tallies = {pair: outcomes[pair][measure] for pair in pairs}
    luck = None
    if luck_adjusted:
        luck = {pair: outcomes[pair]["luck"] for pair in pairs}
        notes.append(LUCK_NOTE)
    return Tournament(yardsticks, entrants, games, seed, deals, tallies, notes + spoken.notes, luck, spoken.counts)


def _play_chunk(match: Match, chunk: int, measure: str) -> Outcome:
    """Play a chunk, and return only the tallies that a tournament needs, since they travel back from a worker."""
    tallies = match.play_chunk(chunk).tallies
    return Outcome({name: tallies[name] for name in (measure, "luck") if name in tallies})
