"""How agents differ: statistics of their play against one opponent, and their regret by kind of decision."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ballyhoo.agents.builtin import builtin, usual_opponent
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.actors import default_deals
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import CHUNK, Match, Measure, Watcher, versus
from ballyhoo.evaluation.regret import Pricing, Regret, RegretWatcher
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.solvers.judges import solver_for, win_solver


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
        """All games are over. `seats` is the player in each."""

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


REGRET_GAMES = 1200
# Each hand must be solved, so a profile prices moves on only this many.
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
    rules: Rules,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    regret: bool = True,
    objective: str | None = None,
    judge: AgentFactory | None = None,
) -> Profiles:
    """Watch each agent on the same deals and dice, in at most `games` games of its own."""
    counter = load_game(rules).part(Statistics).counter
    topics, watchers = (counter.topics, [partial(StatisticsWatcher, counter)]) if counter else ({}, [])
    statistics: dict[str, dict[str, dict[str, Estimate]]] = {key: {} for key in topics}
    watched, opponent = min(games, CHUNK), builtin(usual_opponent(rules), rules)
    for entrant in entrants if counter else ():
        outcome = Match(rules, versus(rules, entrant, opponent), watched, seed, deals, watchers).play()
        for key, topic in topics.items():
            seen = {label: tally for label in topic.labels if (tally := outcome[f"{key}.{label}"]).count}
            statistics[key][entrant.name] = {
                label: tally.share() if topic.share else tally.estimate() for label, tally in seen.items()
            }
    sample = _sample(rules, watched, opponent.name, deals)
    if not regret:
        return Profiles(topics, statistics, sample, {}, "Regret was not measured.")
    try:
        pricing = Pricing.of(rules, objective, judge)
    except InputError as error:
        return Profiles(topics, statistics, sample, {}, f"Regret cannot be measured. {error}")
    rival = pricing.expert or builtin("optimal", rules)
    solver = win_solver(rules, rival.networks) if pricing.expert else solver_for(rules)
    priced, pool = (
        min(games, REGRET_GAMES),
        REGRET_HANDS // rules.players if default_deals(rival.make(rules, 0)) else None,
    )
    pricers = [partial(RegretWatcher, solver)]
    matches = {it.name: Match(rules, versus(rules, it, rival), priced, seed, pool, pricers) for it in entrants}
    regrets = {name: Regret.of(solver, match.play()) for name, match in matches.items()}
    aim = f" {rival.name} {solver.note}." if solver.note else ""
    return Profiles(topics, statistics, sample, regrets, _sample(rules, priced, rival.name, pool) + aim)


def _sample(rules: Rules, games: int, opponent: str, deals: int | None) -> str:
    against, pool = f" against {opponent}" * (rules.players > 1), f", from a pool of {deals:,} deals" if deals else ""
    return f"Each agent played the same {games:,} games{against}{pool}."
