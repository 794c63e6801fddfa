"""How agents differ: statistics of their play against one opponent, and their regret by kind of decision."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import ClassVar

import numpy as np

from ballyhoo.agents.naming.builtin import builtin, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import listed
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import CHUNK, Match, Measure, Outcome, Watcher, versus
from ballyhoo.evaluation.regret import USUAL_GAMES, Regret, measure_regret, regret_yardsticks
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.evaluation.text_matches import TextEntrant
from ballyhoo.solvers.yardsticks import Yardsticks


@dataclass(frozen=True)
class Topic:
    """Statistics that belong on one chart. Each is a total over a count of occasions, such as hires over games."""

    title: str
    unit: str
    labels: Sequence[str]
    #: Whether each occasion counts 0 or 1.
    share: bool = False
    #: What the labels are steps of, if they lie along a scale.
    scale: str = ""


class PlayStatistics(ABC):
    """One player's statistics in each of `games` games. It chooses no move, so it may read the full records."""

    #: The topics, by key.
    topics: ClassVar[dict[str, Topic]]

    def __init__(self, rules: Rules, games: int) -> None:
        self.rules = rules
        #: By topic: totals and occasions, each shaped (labels, games).
        self.counts = {key: np.zeros((2, len(topic.labels), games)) for key, topic in self.topics.items()}

    @abstractmethod
    def decided(self, rows: np.ndarray, games: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        """The player is about to take these actions in the games of these rows, whose records are `games`."""

    @abstractmethod
    def finished(self, games: np.ndarray, seats: np.ndarray) -> None:
        """Take the last figures, once all games are over. `seats` is the player in each."""

    def count(
        self, key: str, rows: np.ndarray, labels: np.ndarray | int, amounts: np.ndarray | int, where: np.ndarray
    ) -> None:
        """Where `where` holds, add one occasion and its amount under each row's label."""
        labels, amounts = (np.broadcast_to(values, rows.shape)[where] for values in (labels, amounts))
        self.counts[key][0, labels, rows[where]] += amounts
        self.counts[key][1, labels, rows[where]] += 1

    def once_a_game(self, key: str) -> None:
        """Make a topic's totals averages over games, whatever their occasions were."""
        self.counts[key][1] = 1


# Each hand must be solved, so a profile values moves on only this many.
REGRET_HANDS = 60


@dataclass(frozen=True)
class Statistics(Part):
    """What a game counts of a player's play, if anything."""

    counter: type[PlayStatistics] | None = None


class StatisticsWatcher(Watcher):
    """Counts the statistics of a match's subject."""

    def __init__(self, counter: type[PlayStatistics], batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._statistics = counter(batch.rules, batch.num_games)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        rows = rows[mine]
        self._statistics.decided(rows, self.batch.records[rows], self.batch.masks[rows], actions[mine])

    def measures(self) -> Mapping[str, Measure]:
        self._statistics.finished(self.batch.records, self.seats)
        return {
            f"{key}.{label}": (totals[place], occasions[place])
            for key, (totals, occasions) in self._statistics.counts.items()
            for place, label in enumerate(self._statistics.topics[key].labels)
        }


@dataclass(frozen=True)
class Profiles:
    """`statistics[key][agent][label]` leaves out a label whose occasion never arose."""

    topics: dict[str, Topic]
    statistics: dict[str, dict[str, dict[str, Estimate]]]
    statistics_sample: str
    regrets: dict[str, Regret]
    #: The games behind the regrets, or why there are none.
    regrets_sample: str


def profiles(
    yardsticks: Yardsticks,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    with_regret: bool = True,
    solved_for: Sequence[str] = (),
) -> Profiles:
    """Watch each agent on the same deals and dice, in at most `games` games of its own.

    `solved_for` has the objectives whose regret the user asked for. Any other is measured only if its solve is quick.
    Text agents are left out, since their games may cost money.
    """
    rules = yardsticks.rules
    left_out = ""
    if speakers := [entrant.name for entrant in entrants if isinstance(entrant, TextEntrant)]:
        left_out = f" A report plays no games with a text agent, so this leaves out {listed(speakers)}."
        entrants = [entrant for entrant in entrants if not isinstance(entrant, TextEntrant)]
    if not entrants:
        return Profiles({}, {}, "", {}, f"Regret was not measured.{left_out}")
    counter = load_game(rules).part(Statistics).counter
    topics = counter.topics if counter else {}
    statistics: dict[str, dict[str, dict[str, Estimate]]] = {key: {} for key in topics}
    watched, opponent = min(games, CHUNK), builtin(usual_opponent(rules), rules)
    if counter:
        for entrant in entrants:
            lineup = versus(rules, entrant, opponent)
            outcome = Match(rules, lineup, watched, seed, deals, [partial(StatisticsWatcher, counter)]).play()
            for key, topic in topics.items():
                statistics[key][entrant.name] = _figures(key, topic, outcome)
    regrets: dict[str, Regret] = {}
    regrets_sample = "Regret was not measured."
    if with_regret:
        regrets, regrets_sample = _regrets(yardsticks, entrants, min(games, USUAL_GAMES), seed, deals, solved_for)
    statistics_sample = _sample(rules, watched, opponent.name, deals)
    return Profiles(topics, statistics, statistics_sample + left_out, regrets, regrets_sample + left_out)


def _figures(key: str, topic: Topic, outcome: Outcome) -> dict[str, Estimate]:
    seen = {label: tally for label in topic.labels if (tally := outcome[f"{key}.{label}"]).count}
    return {label: tally.share() if topic.share else tally.estimate().within(0, inf) for label, tally in seen.items()}


def _regrets(
    yardsticks: Yardsticks,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    solved_for: Sequence[str],
) -> tuple[dict[str, Regret], str]:
    """Each agent's regret, and the games behind it in words; or none, and why."""
    rules = yardsticks.rules
    try:
        found, _ = regret_yardsticks(yardsticks, solved_for[0] if solved_for else None)
    except InputError as error:
        return {}, f"Regret cannot be measured. {error}"
    yardstick = found[0]
    # The first deals of a fixed set are the same whatever its size, so any that the match solved are used again.
    own_deals = min(REGRET_HANDS // rules.players, deals or REGRET_HANDS) if yardstick.solves_deals else None
    if not (solved_for or yardstick.is_ready or yardstick.is_quick(own_deals or 0)):
        return {}, "Regret was not measured, since these rules need a long solve. `ballyhoo eval --regret` asks for it."
    regrets = {}
    for entrant in entrants:
        # An instance may already have played this very match, for `--regret`.
        own_seed = seed if entrant.instance is None else derive_seed(seed, "report")
        regrets[entrant.name] = measure_regret(yardsticks, yardstick.objective, entrant, games, own_seed, own_deals)
    rival = player_of(yardsticks, yardstick).name
    aim = f" {rival} {yardstick.note}." if yardstick.note else ""
    return regrets, _sample(rules, games, rival, own_deals) + aim


def _sample(rules: Rules, games: int, opponent: str, deals: int | None) -> str:
    against = f" against {opponent}" if rules.players > 1 else ""
    dealt = f", from a fixed set of {deals:,} deals" if deals else ""
    return f"Each agent played {games:,} games{against}{dealt}."
