"""An agent's regret: the sum of what each of its moves gave away, by a yardstick's values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import EXAMPLES, Match, Measure, Outcome, Watcher, versus
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.yardstick import BRIEF_SECONDS, OBJECTIVES, QUICK_SECONDS, Objective, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks, solved_objective

MISTAKES_SHOWN = 5
# Regret has little noise, so this many games give it to about a tenth.
USUAL_GAMES = 1200
# About how fast PPO trains.
_STEPS_A_SECOND = 200_000
_STALLING, _FORFEITS = "stalling", "forfeits"


class RegretWatcher(Watcher):
    """Values each move of a match's subject.

    Attributes:
        losses: (kinds of decision + 1, games) what its moves gave away. The last row is for a text agent's forfeits.
        first_value: (games,) the value of the best move at its first decision.
    """

    def __init__(self, yardstick: Yardstick, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._yardstick, self._games = yardstick, np.arange(batch.num_games)
        self.losses = np.zeros((len(yardstick.kinds) + 1, batch.num_games))
        self.first_value = np.full(batch.num_games, np.nan)
        self._exact_losses = np.zeros(batch.num_games)
        self._start_money = batch.money[self._games, seats]
        # Each with its loss, its observation, the action taken and the best one.
        self._mistakes: list[tuple[float, np.ndarray, int, int]] = []

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        if not mine.any():
            return
        yardstick, rows, actions = self._yardstick, rows[mine], actions[mine]
        observations = self.batch.observations[rows]
        values = yardstick.batch_values(observations, self.batch.masks[rows])
        best, best_value = yardstick.best_actions(observations, values), np.nanmax(values, axis=1)
        self.first_value[rows] = np.where(np.isnan(self.first_value[rows]), best_value, self.first_value[rows])
        losses = best_value - values[np.arange(len(rows)), actions]
        if (forfeits := np.isnan(losses)).any():
            self._forfeit(rows[forfeits], best_value[forfeits], observations[forfeits])
            losses[forfeits] = 0
        losses[losses <= yardstick.tolerance] = 0
        self.losses[yardstick.kinds_of(observations, actions, best), rows] += losses
        self._exact_losses[rows] += losses * yardstick.is_exact(observations)
        for place in np.argsort(-losses, kind="stable")[:EXAMPLES]:
            if (loss := float(losses[place])) >= yardstick.least_mistake:
                self._mistakes.append((loss, observations[place].copy(), int(actions[place]), int(best[place])))

    def _forfeit(self, rows: np.ndarray, best_value: np.ndarray, observations: np.ndarray) -> None:
        """A forfeit leaves no share of the win, and no coins but a debt."""
        left = 0 if self._yardstick.objective == "win" else np.minimum(self.batch.money[rows, self.seats[rows]], 0)
        self.losses[-1, rows] = best_value - left
        self._exact_losses[rows] += self.losses[-1, rows] * self._yardstick.is_exact(observations)

    def measures(self) -> Mapping[str, Measure]:
        losses = dict(zip([*self._yardstick.kinds, _FORFEITS], self.losses, strict=True))
        # Waiting once in a won position costs nothing, but waiting until the round limit turns the win into a draw.
        losses[_STALLING] = self._yardstick.lost_to_round_limit(self.batch.records)[self._games, self.seats]
        measures: dict[str, Measure] = {f"regret.{kind}": loss for kind, loss in losses.items()}
        return measures | {
            "regret": sum(losses.values()),
            "exact_regret": self._exact_losses,
            "best_profit": np.nan_to_num(self.first_value - self._start_money),
        }

    def examples(self) -> list[tuple[float, Any]]:
        found: dict[tuple[float, str], None] = {}
        for loss, observation, action, best in sorted(self._mistakes, key=lambda it: -it[0]):
            if len(found) == EXAMPLES:
                break
            found[loss, self._yardstick.describe_mistake(observation, action, best, loss)] = None
        return list(found)


@dataclass(frozen=True, repr=False)
class Regret(Shown):
    """What an agent's moves gave away in a match against a yardstick's own agent.

    Attributes:
        rules: The rules of the match.
        outcome: The match's tallies.
        objective: `win` if the losses are shares of the win, or `coins`.
        exact: Whether every value was exact, and none an expert's estimate.
        exact_part: If it is not `exact`, the part of the game in which it still is, such as "the last turn".
        tolerance: Values closer than this counted as equal.
    """

    rules: Rules
    outcome: Outcome
    objective: Objective
    exact: bool
    exact_part: str
    tolerance: float

    @classmethod
    def of(cls, yardstick: Yardstick, outcome: Outcome) -> "Regret":
        """The subject's regret in a match that a `RegretWatcher` watched.

        Args:
            yardstick: The watcher's yardstick.
            outcome: The match's outcome.
        """
        facts = yardstick.objective, yardstick.exact, yardstick.exact_part, yardstick.tolerance
        return cls(yardstick.rules, outcome, *facts)

    @property
    def unit(self) -> str:
        """What tables call a loss: `score`, or the game's money."""
        return "score" if self.objective == "win" else self.rules.money_name

    @property
    def games(self) -> int:
        """How many games it is a mean of."""
        return self.outcome["regret"].count

    @property
    def per_game(self) -> Estimate:
        """The mean loss in a game."""
        return self._loss("regret")

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """The loss in a game from each kind of decision, and from stalling and forfeits if there were any."""
        kinds = [name.removeprefix("regret.") for name in self.outcome.tallies if name.startswith("regret.")]
        for rare in (_STALLING, _FORFEITS):
            if not self.outcome[f"regret.{rare}"].sums.any():
                kinds.remove(rare)
        return {kind: self._loss(f"regret.{kind}") for kind in kinds}

    @property
    def last_turn(self) -> Estimate | None:
        """Of an expert's estimate, the part that is exact: the loss in the game's last turn."""
        return self._loss("exact_regret") if self.exact_part else None

    @property
    def score(self) -> Estimate | None:
        """The agent's score with the yardstick's agent in every other seat: an even share less the regret in wins."""
        if self.objective != "win":
            return None
        return self.per_game.taken_from(1 / self.rules.players).within(0, 1)

    @property
    def share_of_profit(self) -> Estimate | None:
        """The agent's mean profit in coins over that of optimal play on the same deals, if that makes any."""
        if self.objective != "coins" or self.outcome["best_profit"].mean <= self.tolerance:
            return None
        return self.outcome["regret"].over(self.outcome["best_profit"]).estimate().taken_from(1).within(-inf, 1)

    @property
    def mistakes(self) -> list[tuple[float, str]]:
        """The costliest moves, each with its loss and in words."""
        distinct = {words: loss for loss, words in reversed(self.outcome.examples)}
        return sorted(((loss, words) for words, loss in distinct.items()), reverse=True)[:MISTAKES_SHOWN]

    @property
    def method(self) -> str:
        """Whose values these are, as in "the exact solution"."""
        if self.exact:
            return "the exact solution"
        return f"the expert's estimate, exact in {self.exact_part}" if self.exact_part else "the expert's estimate"

    def table(self) -> Table:
        """The figures.

        Returns:
            The loss from each kind of decision, and from all.
        """
        rows: list[list[Cell]] = [[kind, loss] for kind, loss in self.by_kind.items()]
        rows.append(["all", self.per_game])
        if self.last_turn:
            rows.append(["of which, last turn", self.last_turn])
        return Table(["decision", f"{self.unit} lost [95%]"], rows, digits=5)

    def blocks(self) -> list[str | Table]:
        """The regret as paragraphs and tables."""
        rival = "optimal" if self.exact else "the expert"
        against = f" against {rival}" if self.rules.players > 1 else ""
        heading = (
            f"Regret: the {self.unit} that its moves gave away in a game{against}, without the luck. "
            f"Moves are valued by {self.method}, over {self.games:,} games."
        )
        mistakes = "It made no mistakes but its forfeits." if _FORFEITS in self.by_kind else "It made no mistakes."
        if self.mistakes:
            mistakes = "Its costliest mistakes:" + "".join(f"\n  - {words}" for _, words in self.mistakes)
        return [heading, self.table(), f"{self._meaning()}\n{mistakes}"]

    def to_json(self) -> dict[str, Any]:
        """The regret as `eval --json` gives it."""
        figures = {
            "score_against_perfect": self.score,
            "share_of_optimal_profit": self.share_of_profit,
            "last_turn": self.last_turn,
            "counted_score": None if self.exact else self.outcome["score"].share(),
        }
        return {
            "unit": self.unit,
            "exact": self.exact,
            "games": self.games,
            **self.per_game.to_json("per_game"),
            "by_kind": {kind: loss.to_json("per_game") for kind, loss in self.by_kind.items()},
            **estimates_json(figures),
            "mistakes": [{"loss": loss, "text": words} for loss, words in self.mistakes],
        }

    def _loss(self, name: str) -> Estimate:
        """No move gains on the best one, so no interval reaches below 0. But the round limit can save a lost game."""
        tally = self.outcome[name]
        return tally.estimate() if (tally.sums < 0).any() else tally.estimate().within(0, inf)

    def _meaning(self) -> str:
        if self.score and self.exact:
            return f"That is a score of {self.score.text(4)} against perfect play."
        if self.score:
            counted = self.outcome["score"].share().text(4)
            return f"That is an estimated score of {self.score.text(4)} among experts; counting wins gave {counted}."
        if not self.share_of_profit:
            return "Optimal play makes no profit under these rules, so there is no share of it to give."
        aside = "" if self.rules.pays_money else " Coins are not what these rules reward."
        return f"Its share of optimal profit is {self.share_of_profit.text(4)}.{aside}"

    def _gist(self) -> str:
        return f"{self.per_game.text(4)} in {self.unit} a game"


def regret_yardsticks(yardsticks: Yardsticks, objective: str | None = None) -> tuple[list[Yardstick], list[str]]:
    """The yardsticks by which `--regret` values moves, the win's first, and a note if the win has none.

    A game that is played for the win and solved for coins gets both, unless an objective is named.
    """
    wants_both = yardsticks.main_objective == "win" and solved_objective(yardsticks.rules) == "coins"
    if objective is not None or not wants_both:
        return [yardsticks.find(objective)], []
    found, reasons = [], {}
    for each in OBJECTIVES:
        try:
            found.append(yardsticks.find(each))
        except InputError as error:
            reasons[each] = str(error)
    if not found:
        raise InputError(f"{reasons['coins']} {reasons['win']}")
    notes = [f"The regret is in coins alone. {reasons['win']}"] if "win" in reasons else []
    return found, notes


def measure_regret(
    yardsticks: Yardsticks, objective: str, agent: AgentFactory, games: int, seed: int, deals: int | None = None
) -> Regret:
    """Play the agent against the agent of that objective's yardstick, and value its moves."""
    rules, yardstick = yardsticks.rules, yardsticks.find(objective)
    lineup = versus(rules, agent, player_of(yardsticks, yardstick))
    return Regret.of(yardstick, Match(rules, lineup, games, seed, deals, [partial(RegretWatcher, yardstick)]).play())


@dataclass(frozen=True)
class RegretSample:
    """Games on which to measure regret, in what the rules reward. Every agent gets the same deals and dice."""

    rules: Rules
    games: int
    seed: int
    deals: int | None = None

    @property
    def yardstick(self) -> Yardstick:
        return Yardsticks(self.rules).find()

    def measure(self, agent: AgentFactory) -> Regret:
        yardsticks = Yardsticks(self.rules)
        return measure_regret(yardsticks, yardsticks.main_objective, agent, self.games, self.seed, self.deals)


def seconds_to_solve(rules: Rules) -> float:
    """Roughly how long a solve the `usual_sample` needs first: 0 for none, and infinite if there is no yardstick."""
    yardsticks = Yardsticks(rules)
    if not yardsticks.has():
        return inf
    yardstick = yardsticks.find()
    return 0.0 if yardstick.is_ready else yardstick.solve_seconds(DEFAULT_DEALS)


def usual_sample(rules: Rules, seed: int, may_solve: bool = False) -> RegretSample | None:
    """The games for the regret of a run or a sweep's cell; or None if there is no yardstick, or it needs a solve."""
    seconds = seconds_to_solve(rules)
    if seconds == inf or (seconds > 0 and not may_solve):
        return None
    return RegretSample(rules, USUAL_GAMES, seed, DEFAULT_DEALS if Yardsticks(rules).find().solves_deals else None)


def worth_solving(rule_sets: Iterable[Rules], steps: int = 0) -> bool:
    """Whether to solve these rules unasked, for work of that many training steps in all.

    The solves must take only some seconds, or else be quick and no longer than the training.
    """
    solves = [seconds for seconds in map(seconds_to_solve, set(rule_sets)) if seconds < inf]
    is_brief = sum(solves) <= BRIEF_SECONDS
    return is_brief or (max(solves) <= QUICK_SECONDS and sum(solves) <= steps / _STEPS_A_SECOND)


def regret_note(rules: Rules, evaluation: Mapping[str, Any]) -> str:
    """For a table of seeds or of a sweep: what the regret in this JSON is, or how to get one. It may be empty."""
    if regret := evaluation.get("win_regret") or evaluation.get("regret"):
        lost = "share of a win" if regret["unit"] == "score" else regret["unit"]
        values = "the exact solution" if regret.get("exact", True) else "the expert's estimate"
        return f"Regret is the {lost} that its moves give away in a game, by {values}. Lower is better."
    if seconds_to_solve(rules) == inf:
        return ""
    return "Regret was not measured, since it needs a long solve. `ballyhoo eval --regret` asks for one."
