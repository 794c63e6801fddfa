"""How agents differ: their habits against one opponent, and their regret by kind of decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ballyhoo.agents.builtin import builtin, game_module, solver_for
from ballyhoo.agents.entrant import Entrant
from ballyhoo.agents.habits import Habits, Topic
from ballyhoo.envs.batch import Batch
from ballyhoo.envs.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import CHUNK, Match, Measure, Watcher, versus
from ballyhoo.evaluation.regret import Regret, RegretWatcher
from ballyhoo.evaluation.tally import Estimate

OPPONENT = "heuristic"
REGRET_GAMES = 1200
# Each hand must be solved, so a profile prices moves on only this many.
REGRET_HANDS = 60


class HabitsWatcher(Watcher):
    """Counts the habits of a match's subject."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._habits: Habits = game_module(batch.rules, "habits").HABITS(batch.rules, batch.num_games)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        rows = rows[mine]
        self._habits.decided(rows, self.batch.records[rows], self.batch.masks[rows], actions[mine])

    def measures(self) -> Mapping[str, Measure]:
        self._habits.finished(self.batch.records, self.seats)
        return {
            f"{key}.{label}": (totals[place], occasions[place])
            for key, (totals, occasions) in self._habits.counts.items()
            for place, label in enumerate(self._habits.topics[key].labels)
        }


@dataclass(frozen=True)
class Profiles:
    """`habits[key][agent][label]` leaves out a label whose occasion never arose."""

    topics: dict[str, Topic]
    habits: dict[str, dict[str, dict[str, Estimate]]]
    habits_sample: str
    regrets: dict[str, Regret]
    #: The games behind the regrets, or why there are none.
    regrets_sample: str


def profiles(
    rules: Rules, entrants: Sequence[Entrant], games: int, seed: int, deals: int | None, regret: bool = True
) -> Profiles:
    """Watch each agent on the same deals and dice, in at most `games` games of its own."""
    topics: dict[str, Topic] = game_module(rules, "habits").HABITS.topics
    habits: dict[str, dict[str, dict[str, Estimate]]] = {key: {} for key in topics}
    watched, opponent = min(games, CHUNK), builtin(OPPONENT, rules)
    for entrant in entrants:
        outcome = Match(rules, versus(rules, entrant, opponent), watched, seed, deals, [HabitsWatcher]).play()
        for key, topic in topics.items():
            seen = {label: tally for label in topic.labels if (tally := outcome[f"{key}.{label}"]).count}
            habits[key][entrant.name] = {
                label: tally.share() if topic.share else tally.estimate() for label, tally in seen.items()
            }
    sample = _sample(rules, watched, OPPONENT, deals)
    if not regret:
        return Profiles(topics, habits, sample, {}, "Regret was not measured.")
    try:
        optimal = builtin("optimal", rules)
    except InputError as error:
        return Profiles(topics, habits, sample, {}, f"Regret cannot be measured. {error}")
    priced, pool = min(games, REGRET_GAMES), REGRET_HANDS // rules.players if rules.has_deal else None
    regrets = {
        entrant.name: Regret(
            rules, Match(rules, versus(rules, entrant, optimal), priced, seed, pool, [RegretWatcher]).play()
        )
        for entrant in entrants
    }
    aim = f" The solver {note}." if (note := solver_for(rules).note) else ""
    return Profiles(topics, habits, sample, regrets, _sample(rules, priced, "optimal", pool) + aim)


def _sample(rules: Rules, games: int, opponent: str, deals: int | None) -> str:
    against, pool = f" against {opponent}" * (rules.players > 1), f", from a pool of {deals:,} deals" if deals else ""
    return f"Each agent played the same {games:,} games{against}{pool}."
