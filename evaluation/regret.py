"""An agent's regret: what it loses in a game, against a yardstick's own play.

With exact values that is the sum of its moves' gaps. But a fitted expert prefers the moves that it overrates, so its
gaps charge the agent for its own errors too. There the regret is an even share less the agent's luck-adjusted score
among experts, which is unbiased however wrong the values are, and is below 0 for an agent that beats the expert.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf
from typing import Any, Literal

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.gaps import FORFEITS, STALLING, GapWatcher
from ballyhoo.evaluation.luck import LuckWatcher, adjusted_score, adjusted_scores
from ballyhoo.evaluation.match import Match, Measure, Outcome, versus
from ballyhoo.evaluation.situations.situation import Situation, mistakes_in
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import holds_only_gaps, regret_in
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, Tally, estimates_json
from ballyhoo.solvers.yardstick import BRIEF_SECONDS, OBJECTIVES, QUICK_SECONDS, Objective, WinYardstick, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks, solved_objective

# What a sample measures: what is really lost, or the sum of the gaps. By an exact yardstick they are the same.
RegretMeasure = Literal["lost", "gaps"]
REGRET_MEASURES: tuple[RegretMeasure, ...] = ("lost", "gaps")

# Regret has little noise, so this many games give it to about a tenth.
USUAL_GAMES = 1200
# About how fast PPO trains.
_STEPS_A_SECOND = 200_000
_EXPERTS_LUCK, EXPERTS_ERROR = "experts_luck", "expert's error"


class RegretWatcher(GapWatcher):
    """Measures the subject's gaps and, if the yardstick is fitted, its luck, from one valuation of each position.

    With `shows_luck`, a fitted yardstick's luck is also the match's own, so no `LuckWatcher` is needed beside it.
    """

    def __init__(self, yardstick: Yardstick, batch: Batch, seats: np.ndarray, shows_luck: bool = False) -> None:
        super().__init__(yardstick, batch, seats)
        self._shows_luck, self._luck = shows_luck, None
        if isinstance(yardstick, WinYardstick) and not yardstick.exact:
            self._luck = LuckWatcher(yardstick, batch, seats)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        if self._luck is None:
            super().see(rows, actions)
            return
        values, mine = self._values(rows), self.batch.players[rows] == self.seats[rows]
        self._luck.see_valued(rows, actions, values)
        if mine.any():
            self._add_gaps(rows[mine], actions[mine], values[mine])

    def measures(self) -> Mapping[str, Measure]:
        measures = dict(super().measures())
        if self._luck:
            measures[_EXPERTS_LUCK] = self._luck.measures()["luck"]
            if self._shows_luck:
                measures["luck"] = measures[_EXPERTS_LUCK]
        return measures


def mean_regret(outcome: Outcome, players: int) -> Estimate:
    """The subject's regret in a game, in a match that a `RegretWatcher` watched."""
    if _EXPERTS_LUCK in outcome.tallies:
        return adjusted_score(outcome["score"], outcome[_EXPERTS_LUCK]).taken_from(1 / players)
    return _mean_gap(outcome["regret"])


def _mean_gap(tally: Tally) -> Estimate:
    """No move gains on the best one, so no interval reaches below 0. But the round limit can save a lost game."""
    return tally.estimate() if (tally.sums < 0).any() else tally.estimate().within(0, inf)


@dataclass(frozen=True, repr=False)
class Regret(Shown):
    """What an agent gave away in a match against a yardstick's own agent.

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
        """The mean loss in a game. By a fitted expert, it is below 0 if the agent beats that expert."""
        return mean_regret(self.outcome, self.rules.players)

    @property
    def sum_of_gaps(self) -> Estimate:
        """The mean sum of each move's gap to the best: `per_game` if that is exact, and else usually more."""
        return self._loss("regret")

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """The loss in a game from each kind of decision, and from stalling and forfeits if there were any.

        By a fitted expert these are its estimates, and a last entry, `expert's error`, makes them add up to `per_game`.
        """
        kinds = [name.removeprefix("regret.") for name in self.outcome.tallies if name.startswith("regret.")]
        for rare in (STALLING, FORFEITS):
            if not self.outcome[f"regret.{rare}"].sums.any():
                kinds.remove(rare)
        losses = {kind: self._loss(f"regret.{kind}") for kind in kinds}
        if not self.exact:
            losses[EXPERTS_ERROR] = self.losses.minus(self.outcome["regret"]).estimate()
        return losses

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
    def against_its_judge(self) -> str:
        """A sentence if the agent is not clearly weaker than the fitted expert that judged it, and else nothing."""
        if self.exact or self.per_game.side_of(0) > 0:
            return ""
        if self.per_game.side_of(0) == 0:
            return "These games cannot tell the agent from its judge."
        return "The agent beats its judge, so its regret is below 0, and what the judge calls mistakes may not be."

    @cached_property
    def situations(self) -> list[Situation]:
        """The few situations in which it loses most to the yardstick's best moves, the costliest first."""
        return mistakes_in(self.outcome.decisions, "it", self.tolerance)

    @property
    def mistakes(self) -> list[tuple[float, str]]:
        """For each of those situations, the mean loss each time, and its words."""
        return [(situation.loss, situation.text) for situation in self.situations]

    @property
    def method(self) -> str:
        """Whose values these are, as in "the exact solution"."""
        if self.exact:
            return "the exact solution"
        return f"the expert's estimate, exact in {self.exact_part}" if self.exact_part else "the expert's estimate"

    @property
    def explanation(self) -> str:
        """How the figures were found, in sentences."""
        if self.exact:
            return f"Moves are valued by {self.method}, over {self.games:,} games."
        return (
            f"It is how far its luck-adjusted score among experts falls short of an even share, over {self.games:,} "
            f"games. The split by decision is {self.method}, and `{EXPERTS_ERROR}` is what that estimate gets wrong."
        )

    def table(self) -> Table:
        """The figures.

        Returns:
            The loss from each kind of decision, and from all.
        """
        rows: list[list[Cell]] = [[kind, loss] for kind, loss in self.by_kind.items()]
        rows.append(["all", self.per_game])
        if self.last_turn:
            rows.append(["the last turn alone", self.last_turn])
        return Table(["decision", f"{self.unit} lost [95%]"], rows, digits=5)

    def blocks(self) -> list[str | Table]:
        """The regret as paragraphs and tables."""
        rival = "optimal" if self.exact else "the expert"
        against = f" against {rival}" if self.rules.players > 1 else ""
        heading = (
            f"Regret: the {self.unit} that its moves gave away in a game{against}, without the luck. {self.explanation}"
        )
        if self.situations:
            mistakes = "Where it loses most:" + "".join(f"\n  - {it.sentences()}" for it in self.situations)
        elif any(self.outcome[f"regret.{kind}"].sums.any() for kind in self._kinds_of_move):
            mistakes = "These games are too few to say where it loses most."
        else:
            mistakes = "It made no mistakes but its forfeits." if FORFEITS in self.by_kind else "It made no mistakes."
        return [heading, self.table(), f"{self._meaning()}\n{mistakes}"]

    def to_json(self) -> dict[str, Any]:
        """The regret as `eval --json` gives it."""
        figures = {
            "score_against_perfect": self.score,
            "share_of_optimal_profit": self.share_of_profit,
            "last_turn": self.last_turn,
            "sum_of_gaps": None if self.exact else self.sum_of_gaps,
            "counted_score": None if self.exact else self.outcome["score"].share(),
        }
        return {
            "unit": self.unit,
            "exact": self.exact,
            "games": self.games,
            **self.per_game.to_json("per_game"),
            "by_kind": {kind: loss.to_json("per_game") for kind, loss in self.by_kind.items()},
            **estimates_json(figures),
            "mistakes": [{"loss": it.loss, **it.to_json()} for it in self.situations],
        }

    @property
    def _kinds_of_move(self) -> set[str]:
        return self.by_kind.keys() - {STALLING, FORFEITS, EXPERTS_ERROR}

    @property
    def losses(self) -> Tally:
        """The tally whose mean is `per_game`."""
        if self.exact:
            return self.outcome["regret"]
        scores = adjusted_scores(self.outcome["score"], self.outcome[_EXPERTS_LUCK])
        return Tally(scores.counts / self.rules.players - scores.sums, scores.counts)

    def _loss(self, name: str) -> Estimate:
        return _mean_gap(self.outcome[name])

    def _meaning(self) -> str:
        if self.score and self.exact:
            return f"That is a score of {self.score.text(4)} against perfect play."
        if self.score:
            counted = self.outcome["score"].share().text(4)
            found = f"That is an estimated score of {self.score.text(4)} among experts; counting wins gave {counted}."
            return f"{found} {self.against_its_judge}".strip()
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
    """Games on which to measure regret, in what the rules reward. Every agent gets the same deals and dice.

    Attributes:
        measured: Which figure a curve or a benchmark takes from them.
    """

    rules: Rules
    games: int
    seed: int
    deals: int | None = None
    measured: RegretMeasure = "lost"

    @property
    def yardstick(self) -> Yardstick:
        return Yardsticks(self.rules).find()

    @property
    def takes_out_luck(self) -> bool:
        """Whether its figure is other than the sum of gaps."""
        return self.measured == "lost" and not self.yardstick.exact

    def figure(self, agent: AgentFactory) -> Estimate:
        """The agent's mean in a game, of what is `measured`."""
        if self.takes_out_luck:
            return self.measure(agent).per_game
        lineup = versus(self.rules, agent, player_of(Yardsticks(self.rules), self.yardstick))
        match = Match(self.rules, lineup, self.games, self.seed, self.deals, [partial(GapWatcher, self.yardstick)])
        return _mean_gap(match.play()["regret"])

    def measure(self, agent: AgentFactory) -> Regret:
        yardsticks = Yardsticks(self.rules)
        return measure_regret(yardsticks, yardsticks.main_objective, agent, self.games, self.seed, self.deals)


def has_fitted_yardstick(rules: Rules) -> bool:
    """Whether the regret of a run under these rules is by a fitted expert."""
    yardsticks = Yardsticks(rules)
    return yardsticks.has() and not yardsticks.find().exact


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
    if regret := regret_in(evaluation):
        if holds_only_gaps(regret):
            return (
                "An earlier version stored the sum of gaps, which also counts the expert's own errors, and so is not "
                "the regret. `ballyhoo eval --regret` measures that."
            )
        if not regret.get("exact", True):
            return (
                "Regret is how far its luck-adjusted score among experts falls short of an even share. Lower is "
                "better, and below 0 it beats the expert."
            )
        lost = "share of a win" if regret["unit"] == "score" else regret["unit"]
        return f"Regret is the {lost} that its moves give away in a game, by the exact solution. Lower is better."
    if seconds_to_solve(rules) == inf:
        return ""
    return "Regret was not measured, since it needs a long solve. `ballyhoo eval --regret` asks for one."
