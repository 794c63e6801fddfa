"""Play many games between agents, with seats rotated."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.instances import as_copies
from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.core.threads import on_one_thread
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.lineup import Seater, Turns, seated, steps
from ballyhoo.evaluation.situations.decisions import MOST_GAMES, DecisionLog, Decisions
from ballyhoo.evaluation.stats.tally import Tally


class _Default(int):
    """A number that `is` can tell from the same number when a user asks for it."""


DEFAULT_GAMES: int = _Default(20_000)
MAX_GAMES = 10**9
MAX_DEALS = 100_000
# Games played at once. It is a multiple of every player count, and results depend on it, so it is fixed.
CHUNK = 6000
BLOCKS = 2000
# How many places there are at which the streams of an instance's match can start.
_STARTS = 2**44

# A value for each game, or a pair of values and weights.
Measure = np.ndarray | tuple[np.ndarray, np.ndarray]


class Watcher:
    """Measures something more about the subject of a match, in one chunk of games. `seats` is its player in each."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        self.batch = batch
        self.seats = seats

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Watch the actions that are about to be taken in some games, by the subject or by others.

        Each is legal, or is `FORFEIT`.
        """

    def measures(self) -> Mapping[str, Measure]:
        """What to tally, once the games are over."""
        return {}

    def decisions(self) -> Decisions | None:
        """The subject's decisions, if it kept them."""
        return None


class DecisionWatcher(Watcher):
    """Keeps the subject's decisions."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._log = DecisionLog(batch, batch.records["stream"] % (batch.raw.setup["deals"][0] or BLOCKS))

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        self._log.add(rows[mine], actions[mine])

    def decisions(self) -> Decisions | None:
        return self._log.decisions()


WatcherMaker = Callable[[Batch, np.ndarray], Watcher]


@dataclass(frozen=True)
class ReplyCounts:
    """How a text agent replied.

    Attributes:
        moves: The moves that it was asked for.
        retries: The moves in which its first reply named no legal move.
        forfeits: The moves in which its second reply named none either, each of which lost it a game.
    """

    moves: int = 0
    retries: int = 0
    forfeits: int = 0

    def __add__(self, other: "ReplyCounts") -> "ReplyCounts":
        return ReplyCounts(self.moves + other.moves, self.retries + other.retries, self.forfeits + other.forfeits)


def added_counts(parts: Iterable[Mapping[str, ReplyCounts]]) -> dict[str, ReplyCounts]:
    """Each agent's counts over all the parts."""
    totals: dict[str, ReplyCounts] = {}
    for part in parts:
        for name, counts in part.items():
            totals[name] = totals.get(name, ReplyCounts()) + counts
    return totals


def replies_json(counts: Mapping[str, ReplyCounts]) -> dict[str, Any]:
    """What a result's JSON gains if text agents played."""
    return {"replies": {name: asdict(each) for name, each in counts.items()}} if counts else {}


@dataclass(frozen=True)
class Outcome:
    """What the subject of a match achieved. Outcomes of chunks add up.

    `tallies` has `score`, `money`, `rival_money`, `win`, `draw`, `loss` and `truncation`; each of those again as
    `seat0.score` and so on, by place in the turn order; and whatever the watchers measured. `replies` has the counts
    of each text agent at the table, by name. `deals` is the size of the fixed set of deals, if there was one.
    `decisions` has the subject's in each part of the match's first games, if a watcher kept them.
    """

    tallies: dict[str, Tally]
    decisions: tuple[Decisions, ...] = ()
    replies: Mapping[str, ReplyCounts] = field(default_factory=dict)
    deals: int | None = None

    def __getitem__(self, name: str) -> Tally:
        return self.tallies[name]

    def __add__(self, other: "Outcome") -> "Outcome":
        tallies = {name: tally + other[name] for name, tally in self.tallies.items()}
        replies = added_counts([self.replies, other.replies])
        return Outcome(tallies, self.decisions + other.decisions, replies, self.deals)


# Runs tasks, perhaps in other processes, and gives their results in the order of the tasks.
InOrder = Callable[[Iterable[Callable[[], Outcome]]], Iterable[Outcome]]


def here(tasks: Iterable[Callable[[], Outcome]]) -> Iterable[Outcome]:
    """The `InOrder` that runs each task in this process, as a worker would."""
    return map(on_one_thread, tasks)


class Playing(NamedTuple):
    """Some games under way. Once their `steps` have all been taken, `outcome()` gives the result."""

    steps: Iterator[Turns]
    outcome: Callable[[], Outcome]


@dataclass(frozen=True)
class Match:
    """`games` games in which `lineup[0]`, the subject, plays the rest of the lineup.

    Each deal and dice stream is played once with the subject in every seat. Matches with one seed share their deals
    and dice, and none of them is a game that training sees. With `deals`, they come from a fixed set of that many.

    But a user's instance could remember a game. So with one at the table, each game is played once, and no match with
    other rules, agents, watchers or `occasion` has it.
    """

    rules: Rules
    lineup: Sequence[AgentFactory]
    games: int
    seed: int = 0
    deals: int | None = None
    watchers: Sequence[WatcherMaker] = ()
    occasion: str = ""

    def __post_init__(self) -> None:
        whole_number("games", self.games, 1, MAX_GAMES)
        whole_number("seed", self.seed, 0)
        if self.deals is not None:
            whole_number("deals", self.deals, 1, MAX_DEALS)
        if len(self.lineup) != self.rules.players:
            raise InputError(f"{self.rules.summary()} needs {self.rules.players} agents, not {len(self.lineup)}.")

    @property
    def chunks(self) -> range:
        """The parts of the match. Any process can play any of them, in any order."""
        return chunks_of(self.games)

    def play(self, advance: Callable[[int], object] = lambda games: None, in_order: InOrder = here) -> Outcome:
        """Play the whole match, a chunk to a task. `advance` hears how many more games are done."""

        def reported(outcome: Outcome) -> Outcome:
            advance(outcome["score"].count)
            return outcome

        return combine(map(reported, in_order(partial(self.play_chunk, chunk) for chunk in self.chunks)))

    def play_chunk(self, chunk: int) -> Outcome:
        """Play one part of the match."""
        playing = self.start(np.arange(chunk * CHUNK, min((chunk + 1) * CHUNK, self.games)), chunk)
        for _ in playing.steps:
            pass
        return playing.outcome()

    def start(self, numbers: np.ndarray, part: int, seat: Seater = seated) -> Playing:
        """Deal the games with these numbers, to be played at once. The agents' own choices follow from `part`."""
        key, streams, seats = self._deal(numbers)
        batch = Batch(self.rules, len(numbers), key, autoreset=False, streams=streams, deals=self.deals)
        watchers = [watcher(batch, seats) for watcher in self.watchers]
        outcome = partial(self._outcome, batch, numbers, streams, seats, watchers)
        return Playing(self._steps(batch, seats, part, watchers, seat), outcome)

    def _outcome(
        self, batch: Batch, numbers: np.ndarray, streams: np.ndarray, seats: np.ndarray, watchers: list[Watcher]
    ) -> Outcome:
        measures, kept = results(batch, seats), tuple[Decisions, ...]()
        for watcher in watchers:
            measures |= watcher.measures()
            if numbers[0] < MOST_GAMES and (decisions := watcher.decisions()) is not None:
                kept = (decisions,)
        return Outcome(tallied(measures, streams, self.deals or BLOCKS), kept, deals=self.deals)

    def _deal(self, numbers: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        """The seed of these games, the stream of each, and the subject's player in each."""
        key, players = derive_seed(self.seed, "match"), self.rules.players
        places = [place for place, entrant in enumerate(self.lineup) if entrant.instance is not None]
        if not places:
            return key, *np.divmod(numbers, players)
        watching = [getattr(watcher, "func", watcher).__name__ for watcher in self.watchers]
        names = [entrant.name for entrant in self.lineup]
        own = derive_seed(self.seed, repr([self.rules.to_dict(), names, watching, self.occasion]))
        blocks = self.deals or BLOCKS
        streams = (1 + own % _STARTS) * blocks + numbers
        # A fixed set comes round again, so an instance always holds the same side of each deal. Only one can have that
        # side, so a match with more gets a set of its own.
        sides = streams % blocks if self.deals else numbers
        return key if len(places) == 1 else own, streams, (sides - places[0]) % players

    def _seated_lineup(self) -> list[AgentFactory]:
        """The lineup, with copies in place of any object that would hold several hands of a deal."""
        seats_held = Counter(id(entrant.instance) for entrant in self.lineup)
        return [as_copies(it) if self.rules.has_deal and seats_held[id(it.instance)] > 1 else it for it in self.lineup]

    def _steps(
        self, batch: Batch, seats: np.ndarray, part: int, watchers: list[Watcher], seat: Seater
    ) -> Iterator[Turns]:
        def show_watchers(rows: np.ndarray, actions: np.ndarray) -> None:
            for watcher in watchers:
                watcher.see(rows, actions)

        # The subject, at place 0 of the lineup, is player `seats`; the others follow it round the table.
        places = (np.arange(self.rules.players) - seats[:, None]) % self.rules.players
        seed_of = partial(derive_seed, self.seed, "agent", part)
        return steps(batch, self._seated_lineup(), places, seats, seed_of, show_watchers if watchers else None, seat)


def chunks_of(games: int) -> range:
    """The parts in which that many games are played."""
    return range(-(-games // CHUNK))


def versus(rules: Rules, subject: AgentFactory, opponent: AgentFactory) -> list[AgentFactory]:
    """The lineup in which one opponent takes all the other seats."""
    return [subject] + [opponent] * (rules.players - 1)


def combine(outcomes: Iterable[Outcome]) -> Outcome:
    """The outcome of a match from those of its chunks, in order."""
    return reduce(Outcome.__add__, outcomes)


def tallied(measures: Mapping[str, Measure], streams: np.ndarray, blocks: int) -> dict[str, Tally]:
    """Tallies in which the games of a stream share a block, as do those of a deal if `blocks` is `deals`."""
    pairs = {name: value if isinstance(value, tuple) else (value, None) for name, value in measures.items()}
    return {name: Tally.of(values, streams % blocks, blocks, weights) for name, (values, weights) in pairs.items()}


def results(batch: Batch, seats: np.ndarray) -> dict[str, Measure]:
    """What the player in `seats` got from each finished game, under the names of an `Outcome`."""
    players, winners = batch.rules.players, batch.records["winners"]
    won, sharers = (winners >> seats & 1).astype(bool), np.bitwise_count(winners)
    money = batch.money[np.arange(batch.num_games), seats]
    overall = {
        # A forfeit in solitaire leaves no winner.
        "score": won / np.maximum(sharers, 1),
        "money": money,
        "rival_money": (batch.money.sum(axis=1) - money) / max(players - 1, 1),
        "win": won & (sharers == 1),
        "draw": won & (sharers > 1) & ~batch.truncated,
        "loss": ~won,
        "truncation": batch.truncated,
    }
    found: dict[str, Measure] = dict(overall)
    for place in range(players):
        here = (seats - batch.records["first"]) % players == place
        found |= {f"seat{place}.{name}": (values * here, here) for name, values in overall.items()}
    return found
