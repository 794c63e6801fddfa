"""What a tournament found: the standings and the cross table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from math import comb, inf
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.errors import unknown
from ballyhoo.core.wording import listed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.luck import adjusted_json, adjusted_money, adjusted_score, without_luck
from ballyhoo.evaluation.match import ReplyCounts, replies_json
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.ratings import AVERAGE, Rating, ratings
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.solvers.yardsticks import Yardsticks

Pairing = tuple[int, int]


@dataclass(frozen=True, repr=False)
class Tournament(Shown):
    """Every pairing's result, and the ratings that follow from them.

    Attributes:
        yardsticks: The rules, and any judge that the user named.
        entrants: The agents, in the order given.
        games: Games in each match.
        seed: The seed of the deals, the dice and the agents' own choices.
        deals: The size of the fixed set of deals, or None if each game had a fresh one.
        tallies: At `[i, j]`, entrant i's score with j in all the other seats. In solitaire, at `[i, i]`, i's money.
        conditions: What a reader should know of the agents and the deals.
        luck: If it was measured, the luck in each of `tallies`. The standings then go by results with it taken out.
        replies: For each text agent, by name: its moves, retries and forfeits in all its matches.
    """

    yardsticks: Yardsticks
    entrants: Sequence[AgentFactory]
    games: int
    seed: int
    deals: int | None
    tallies: dict[Pairing, Tally]
    conditions: list[str]
    luck: dict[Pairing, Tally] | None = None
    replies: Mapping[str, ReplyCounts] = field(default_factory=dict)

    @property
    def rules(self) -> Rules:
        """The rules of every match."""
        return self.yardsticks.rules

    @property
    def solitaire(self) -> bool:
        """Whether each agent played alone."""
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
        counted, luck = self.tallies, self.luck
        figures: Sequence[Estimate]
        if self.solitaire:
            figures = [adjusted_money(it, luck[pair]) if luck else it.estimate() for pair, it in counted.items()]
        else:
            adjusted = {pair: without_luck(it, luck[pair]) for pair, it in counted.items()} if luck else None
            figures = ratings(counted, self.rules.players, self.seed, adjusted)
        return dict(sorted(zip(self._names, figures, strict=True), key=lambda standing: -standing[1].mean))

    def result(self, agent: str, opponent: str) -> Estimate:
        """One cell of the cross table, with the luck taken out if that was asked for.

        Args:
            agent: The name of an entrant.
            opponent: The name of another.

        Returns:
            The agent's score against the opponent, or in solitaire how much more money it makes.

        Raises:
            InputError: If either is not an entrant, or they are the same.
        """
        return self._result(agent, opponent, self.luck)

    def _result(self, agent: str, opponent: str, luck: dict[Pairing, Tally] | None) -> Estimate:
        if agent not in self._names:
            raise unknown("agent", agent, self._names)
        if opponent not in (others := [name for name in self._names if name != agent]):
            raise unknown("opponent", opponent, others)
        one, other = self._names.index(agent), self._names.index(opponent)
        if self.solitaire:
            margin = self.tallies[one, one].minus(self.tallies[other, other])
            return adjusted_money(margin, luck[one, one].minus(luck[other, other])) if luck else margin.estimate()
        if (one, other) not in self.tallies:
            return self._result(opponent, agent, luck).taken_from(1)
        counted = self.tallies[one, other]
        return adjusted_score(counted, luck[one, other]) if luck else counted.share()

    @property
    def finding(self) -> str:
        """Who won; or else who clearly lost, and then that the leaders are too close to call."""
        first, second, *rest = self.standings
        margin = self._margin(first, second)
        if (side := self._side(first, second)) > 0:
            return f"{first} is the strongest of {len(self.entrants)} agents: it {margin}."
        if side < 0:
            return f"{first} has the best results overall, but it is weaker head to head: it {margin}."
        close = f"{first} and {second} lead, within noise of each other: {first} {margin}."
        if beaten := [name for name in rest if self._side(first, name) > 0]:
            return f"{first} is stronger than {listed(beaten)}: it {self._margin(first, beaten[0])}. {close}"
        return close

    @property
    def too_close(self) -> list[str]:
        """The leader and the agents whose results against it are within noise, if the runner-up is one of them."""
        first, *rest = self.standings
        close = [name for name in rest if self._side(first, name) == 0]
        return [first, *close] if rest[0] in close else []

    def _side(self, agent: str, opponent: str) -> int:
        """1 if the agent is stronger beyond noise, or -1 if weaker, allowing for a pick among all the pairings."""
        return self.result(agent, opponent).one_of(comb(len(self.entrants), 2)).side_of(self.level)

    def _margin(self, agent: str, opponent: str) -> str:
        result = self.result(agent, opponent).text()
        if self.solitaire:
            return f"makes {result} more {self.rules.money_name} than {opponent}"
        return f"scores {result} against {opponent}, where an equal share is {self.level:.3g}"

    @property
    def sample(self) -> str:
        """The games behind the figures."""
        each = {1: "an agent", 2: "a pairing"}.get(self.rules.players, "a pairing, each way round")
        adjusted = ", luck-adjusted" if self.luck else ""
        return f"{self.games:,} games {each}, seed {self.seed}{adjusted}"

    @property
    def legend(self) -> str:
        """How to read the table."""
        if self.solitaire:
            same = ", on the same games" if all(entrant.instance is None for entrant in self.entrants) else ""
            return f"Each cell is how many more {self.rules.money_name} the row makes than the column{same}."
        seats = "" if self.rules.players == 2 else ", which takes all the other seats"
        return (
            f"Each cell is the row's score against the column{seats}. "
            f"Ratings are Bradley-Terry on the Elo scale, averaging {AVERAGE:.0f}."
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of these figures should know."""
        notes = list(self.conditions)
        for name, figure in self.standings.items():
            if isinstance(figure, Rating) and figure.is_bound:
                never = "won" if figure.low == -inf else "lost"
                notes.append(
                    f"{name} never {never} against the agents that set the scale, so its rating is only a bound, and "
                    "is left out of the average."
                )
        return notes

    def table(self) -> Table:
        """The figures, with their notes.

        Returns:
            The standings beside the cross table.
        """
        rows: list[list[Cell]] = [
            [agent, figure, *(None if agent == other else self.result(agent, other) for other in self.standings)]
            for agent, figure in self.standings.items()
        ]
        return Table(["agent", self.measure, *(f"vs {name}" for name in self.standings)], rows, notes=self.notes)

    def blocks(self) -> list[str | Table]:
        """The tournament as paragraphs and tables."""
        return [
            f"{self.rules.summary()}: {self.sample}.",
            replace(self.table(), notes=()),
            f"{self.legend} Brackets are 95% intervals.",
            self.finding,
            *(f"Note: {note}" for note in self.notes),
        ]

    def to_json(self) -> dict[str, Any]:
        """The tournament as `tournament --json` prints it."""
        standing, cell = ("mean_money", "money_margin") if self.solitaire else ("rating", "score")
        results = {pair: self._result(*pair, luck=None) for pair in permutations(self.standings, 2)}
        return {
            **self.rules.to_dict(changed_only=True),
            "games": self.games,
            "seed": self.seed,
            "deals": self.deals,
            "finding": self.finding,
            "standings": [{"agent": name, **figure.to_json(standing)} for name, figure in self.standings.items()],
            "matches": [
                {"agent": agent, "opponent": opponent, "games": self.games, cell: result.mean, "ci95": result.ci95}
                | adjusted_json(self.result(agent, opponent) if self.luck else None, cell)
                for (agent, opponent), result in results.items()
            ],
            **replies_json(self.replies),
            "notes": self.notes,
        }

    @property
    def _names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]
