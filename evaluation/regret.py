"""An agent's regret: the sum of what each of its moves gave away, by the solver's exact values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import EXAMPLES, Measure, Outcome, Watcher
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.solver import solver_for

MISTAKES_SHOWN = 5
_STALLING = "stalling"


class RegretWatcher(Watcher):
    """Prices each move of a match's subject."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._solver = solver_for(batch.rules)
        self._losses = np.zeros((len(self._solver.kinds), batch.num_games))
        self._start_money = batch.money[np.arange(batch.num_games), seats]
        # The best value at the subject's first decision, and the value of its latest move.
        self._first, self._latest = np.full((2, batch.num_games), np.nan)
        self._mistakes: list[tuple[float, str]] = []

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        if not mine.any():
            return
        solver, rows, actions = self._solver, rows[mine], actions[mine]
        observations = self.batch.observations[rows]
        values = solver.batch_values(observations, self.batch.masks[rows])
        best, top = solver.best_actions(observations, values), np.nanmax(values, axis=1)
        self._latest[rows] = values[np.arange(len(rows)), actions]
        self._first[rows] = np.where(np.isnan(self._first[rows]), top, self._first[rows])
        losses = top - self._latest[rows]
        losses[losses <= solver.tolerance] = 0
        self._losses[solver.kinds_of(observations, actions, best), rows] += losses
        for place in np.argsort(-losses, kind="stable")[:EXAMPLES]:
            if loss := float(losses[place]):
                words = solver.describe_mistake(observations[place], int(actions[place]), int(best[place]), loss)
                self._mistakes.append((loss, words))

    def measures(self) -> Mapping[str, Measure]:
        losses = dict(zip(self._solver.kinds, self._losses, strict=True))
        # Waiting once in a won position costs nothing, but waiting until the round limit turns the win into a draw.
        losses[_STALLING] = np.where(self.batch.truncated, np.nan_to_num(self._latest - 0.5), 0)
        measures: dict[str, Measure] = {f"regret.{kind}": loss for kind, loss in losses.items()}
        return measures | {
            "regret": sum(losses.values()),
            "best_profit": np.nan_to_num(self._first - self._start_money),
        }

    def examples(self) -> list[tuple[float, Any]]:
        return self._mistakes


@dataclass(frozen=True)
class Regret:
    """What a `RegretWatcher` found in a match against `optimal`. Losses are in score or in money, as the solver's."""

    rules: Rules
    outcome: Outcome

    @property
    def per_game(self) -> Estimate:
        return self.outcome["regret"].estimate()

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """The loss in a game from each kind of decision, and from stalling if there was any."""
        stalled = [_STALLING] if self.outcome[f"regret.{_STALLING}"].total else []
        return {kind: self.outcome[f"regret.{kind}"].estimate() for kind in [*solver_for(self.rules).kinds, *stalled]}

    @property
    def score(self) -> Estimate | None:
        """The score against perfect play, where the solver plays to win."""
        return self.per_game.taken_from(0.5) if solver_for(self.rules).objective == "score" else None

    @property
    def share_of_profit(self) -> Estimate | None:
        """Its mean profit over that of optimal play on the same deals, where the solver plays for money."""
        if self.score or self.outcome["best_profit"].mean <= solver_for(self.rules).tolerance:
            return None
        return self.outcome["regret"].over(self.outcome["best_profit"]).estimate().taken_from(1)

    @property
    def mistakes(self) -> list[tuple[float, str]]:
        """The costliest moves, each with its loss and in words."""
        distinct = {words: loss for loss, words in reversed(self.outcome.examples)}
        return sorted(((loss, words) for words, loss in distinct.items()), reverse=True)[:MISTAKES_SHOWN]

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        unit, losses = "score" if self.score else self.rules.money_name, {**self.by_kind, "all": self.per_game}
        meaning = "Optimal play makes no profit under these rules, so there is no share of it to give."
        if self.score:
            meaning = f"That is a score of {self.score.text(4)} against perfect play."
        elif self.share_of_profit:
            meaning = f"Its share of optimal profit is {self.share_of_profit.text(4)}."
        mistakes = "".join(f"\n  - {words}" for _, words in self.mistakes)
        return [
            f"Regret: the {unit} that its moves gave away in a game against optimal, with the luck taken out.",
            Table(["decision", f"{unit} lost [95%]"], list(losses.items()), digits=5),
            f"{meaning}\n{f'Its costliest mistakes:{mistakes}' if mistakes else 'It made no mistakes.'}",
        ]

    def to_json(self) -> dict[str, Any]:
        figures = {"score_against_perfect": self.score, "share_of_optimal_profit": self.share_of_profit}
        return {
            "unit": "score" if self.score else self.rules.money_name,
            **self.per_game.to_json("per_game"),
            "by_kind": {kind: loss.to_json("per_game") for kind, loss in self.by_kind.items()},
            **estimates_json(figures),
            "mistakes": [{"loss": loss, "text": words} for loss, words in self.mistakes],
        }
