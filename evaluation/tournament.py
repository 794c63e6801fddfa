"""Every agent against every other: the figures of `ballyhoo tournament`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, islice, permutations
from math import inf
from typing import Any

from ballyhoo.agents.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.threads import on_one_thread
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.evaluate import conditions
from ballyhoo.evaluation.luck import LUCK_NOTE, adjusted, adjusted_json, luck_watcher, pool_for_luck
from ballyhoo.evaluation.match import Match, Outcome, combine, versus
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.ratings import AVERAGE, Rating, ratings
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, Tally

MAX_AGENTS = 32

Pairing = tuple[int, int]


@dataclass(frozen=True, repr=False)
class Tournament(Shown):
    """`tallies[i, j]` is entrant i's score with j in all the other seats; in solitaire, `[i, i]` is i's money."""

    rules: Rules
    entrants: Sequence[AgentFactory]
    games: int
    seed: int
    deals: int | None
    tallies: dict[Pairing, Tally]
    conditions: list[str]
    #: If they were asked for, the same tallies with the dice taken out. The standings then go by these.
    adjusted: dict[Pairing, Tally] | None = None
    judge: AgentFactory | None = None

    @property
    def solitaire(self) -> bool:
        return self.rules.players == 1

    @property
    def level(self) -> float:
        """What a cell of the cross table is for two equal agents."""
        return 0.0 if self.solitaire else 1 / self.rules.players

    @property
    def measure(self) -> str:
        """What the standings go by."""
        return f"mean {self.rules.money_name}" if self.solitaire else "rating"

    @cached_property
    def standings(self) -> dict[str, Estimate]:
        """Each agent's rating, or in solitaire its mean money, best first."""
        figures: Sequence[Estimate] = (
            [tally.estimate() for tally in (self.adjusted or self.tallies).values()]
            if self.solitaire
            else ratings(self.adjusted or self.tallies, self.rules.players, self.seed)
        )
        return dict(sorted(zip(self._names, figures, strict=True), key=lambda standing: -standing[1].mean))

    def result(self, agent: str, opponent: str) -> Estimate:
        """The agent's score against the opponent, or in solitaire how much more money it makes; adjusted, if asked."""
        return self._result(agent, opponent, self.adjusted or self.tallies)

    def _result(self, agent: str, opponent: str, tallies: dict[Pairing, Tally]) -> Estimate:
        one, other = self._names.index(agent), self._names.index(opponent)
        mean = adjusted if tallies is self.adjusted else Tally.estimate if self.solitaire else Tally.share
        if self.solitaire:
            return mean(tallies[one, one].minus(tallies[other, other]))
        return mean(tallies[one, other]) if (one, other) in tallies else mean(tallies[other, one]).taken_from(1)

    @property
    def finding(self) -> str:
        """Who won, in a sentence."""
        first, second, *_ = self.standings
        result = self.result(first, second)
        margin = (
            f"makes {result.text()} more {self.rules.money_name} than {second}"
            if self.solitaire
            else f"scores {result.text()} against {second}, where an equal share is {self.level:.3g}"
        )
        if (side := result.side_of(self.level)) > 0:
            return f"{first} is the strongest of {len(self.entrants)} agents: it {margin}."
        if side < 0:
            return f"{first} has the best results overall, but it is weaker head to head: it {margin}."
        return f"{first} and {second} lead, within noise of each other: {first} {margin}."

    @property
    def sample(self) -> str:
        each = "an agent" if self.solitaire else "a pairing" if self.rules.players == 2 else "a pairing, each way round"
        return f"{self.games:,} games {each}, seed {self.seed}{', luck-adjusted' * bool(self.adjusted)}"

    @property
    def legend(self) -> str:
        """How to read the table."""
        if self.solitaire:
            return (
                f"Each cell is how many more {self.rules.money_name} the row makes than the column, on the same games."
            )
        seats = "" if self.rules.players == 2 else ", which takes all the other seats"
        return (
            f"Each cell is the row's score against the column{seats}. "
            f"Ratings are Bradley-Terry on the Elo scale, averaging {AVERAGE:.0f}."
        )

    @property
    def notes(self) -> list[str]:
        bounded = [name for name, figure in self.standings.items() if isinstance(figure, Rating) and figure.is_bound]
        return self.conditions + [
            f"{name} never {'won' if self.standings[name].low == -inf else 'lost'} against the agents that set the "
            "scale, so its rating is only a bound, and is left out of the average."
            for name in bounded
        ]

    def table(self) -> Table:
        """The standings beside the cross table."""
        rows: list[list[Cell]] = [
            [agent, figure, *(None if agent == other else self.result(agent, other) for other in self.standings)]
            for agent, figure in self.standings.items()
        ]
        return Table(["agent", self.measure, *(f"vs {name}" for name in self.standings)], rows)

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        heading, notes = f"{self.rules.summary()}: {self.sample}.", (f"Note: {note}" for note in self.notes)
        return [heading, self.table(), f"{self.legend} Brackets are 95% intervals.", self.finding, *notes]

    def to_json(self) -> dict[str, Any]:
        standing, cell = ("mean_money", "money_margin") if self.solitaire else ("rating", "score")
        results = {pair: self._result(*pair, self.tallies) for pair in permutations(self.standings, 2)}
        return {
            **self.rules.to_dict(changed_only=True),
            "games": self.games,
            "seed": self.seed,
            "deals": self.deals,
            "finding": self.finding,
            "standings": [{"agent": name, **figure.to_json(standing)} for name, figure in self.standings.items()],
            "matches": [
                {"agent": agent, "opponent": opponent, "games": self.games, cell: result.mean, "ci95": result.ci95}
                | adjusted_json(self.result(agent, opponent) if self.adjusted else None, cell)
                for (agent, opponent), result in results.items()
            ],
            "notes": self.notes,
        }

    @property
    def _names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]


def pairings(rules: Rules, agents: int) -> list[Pairing]:
    """The matches to play. Above two players, one A among Bs is a different match from one B among As."""
    if not 2 <= agents <= MAX_AGENTS:
        raise InputError(f"A tournament takes 2 to {MAX_AGENTS} agents, not {agents:,}.")
    if rules.players == 1:
        return [(agent, agent) for agent in range(agents)]
    return list((combinations if rules.players == 2 else permutations)(range(agents), 2))


def tournament(
    rules: Rules,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    in_order: Callable[[Iterable[Callable[[], Outcome]]], Iterator[Outcome]] = lambda tasks: map(on_one_thread, tasks),
    advance: Callable[[int], object] = lambda games: None,
    luck_adjusted: bool = False,
    judge: AgentFactory | None = None,
) -> Tournament:
    """Play every pairing on the same deals and dice. `advance` hears how many more games are done.

    `in_order` runs tasks, wherever it likes, and gives their results in order.
    """
    pairs = pairings(rules, len(entrants))
    if twice := [name for name, count in Counter(entrant.name for entrant in entrants).items() if count > 1]:
        raise InputError(f"The agent {brief(twice[0])} is entered twice. Each needs a name of its own.")
    luck = [luck_watcher(rules, judge)] if luck_adjusted else []
    deals, notes = conditions(rules, entrants, deals)
    deals = pool_for_luck(rules, deals) if luck else deals
    lineups = [versus(rules, entrants[one], entrants[other]) for one, other in pairs]
    matches = [Match(rules, lineup, games, seed, deals, luck) for lineup in lineups]
    kept = ["money" if rules.players == 1 else "score", *["adjusted"] * luck_adjusted]
    with progress.task("Playing", games * len(matches)) as update:

        def counted(outcome: Outcome) -> Outcome:
            update(outcome[kept[0]].count)
            advance(outcome[kept[0]].count)
            return outcome

        parts = map(
            counted, in_order(partial(_play, match, chunk, kept) for match in matches for chunk in match.chunks)
        )
        outcomes = [combine(islice(parts, len(match.chunks))) for match in matches]
    plain, *others = ({pair: it[name] for pair, it in zip(pairs, outcomes, strict=True)} for name in kept)
    notes += [LUCK_NOTE] * luck_adjusted
    return Tournament(rules, entrants, games, seed, deals, plain, notes, others[0] if others else None, judge)


def _play(match: Match, chunk: int, kept: list[str]) -> Outcome:
    outcome = match.play_chunk(chunk)
    return Outcome({name: outcome[name] for name in kept})
