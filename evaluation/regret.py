"""An agent's regret: the sum of what each of its moves gave away, by a solver's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.builtin import ExpertMaker, available, builtin
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import EXAMPLES, Match, Measure, Outcome, Watcher, versus
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.expert import Expert
from ballyhoo.solvers.judges import has_expert, needs_expert, objective_of, solver_for, win_solver
from ballyhoo.solvers.solver import Solver

MISTAKES_SHOWN = 5
_STALLING = "stalling"


class RegretWatcher(Watcher):
    """Prices each move of a match's subject."""

    def __init__(self, solver: Solver, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._solver = solver
        self._losses, self._exact = np.zeros((len(solver.kinds), batch.num_games)), np.zeros(batch.num_games)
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
        self._exact[rows] += losses * solver.is_exact(observations)
        for place in np.argsort(-losses, kind="stable")[:EXAMPLES]:
            if (loss := float(losses[place])) >= solver.least_mistake:
                words = solver.describe_mistake(observations[place], int(actions[place]), int(best[place]), loss)
                self._mistakes.append((loss, words))

    def measures(self) -> Mapping[str, Measure]:
        losses = dict(zip(self._solver.kinds, self._losses, strict=True))
        # Waiting once in a won position costs nothing, but waiting until the round limit turns the win into a draw.
        losses[_STALLING] = np.where(self.batch.truncated, np.nan_to_num(self._latest - 0.5), 0)
        measures: dict[str, Measure] = {f"regret.{kind}": loss for kind, loss in losses.items()}
        return measures | {
            "regret": sum(losses.values()),
            "regret.exact": self._exact,
            "best_profit": np.nan_to_num(self._first - self._start_money),
        }

    def examples(self) -> list[tuple[float, Any]]:
        return self._mistakes


@dataclass(frozen=True, repr=False)
class Regret(Shown):
    """What a `RegretWatcher` found in a match against its solver's agent. Losses are in score or in money."""

    rules: Rules
    outcome: Outcome
    #: `score` or `money`.
    objective: str
    #: Whether all of it is exact, and none an expert's estimate.
    exact: bool

    @classmethod
    def of(cls, solver: Solver, outcome: Outcome) -> "Regret":
        return cls(solver.rules, outcome, solver.objective, not isinstance(solver, Expert))

    @property
    def unit(self) -> str:
        return "score" if self.objective == "score" else self.rules.money_name

    @property
    def per_game(self) -> Estimate:
        return self.outcome["regret"].estimate()

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """The loss in a game from each kind of decision, and from stalling if there was any."""
        kinds = {name.partition(".")[2]: it for name, it in self.outcome.tallies.items() if name.startswith("regret.")}
        return {
            kind: it.estimate() for kind, it in kinds.items() if kind != "exact" and (kind != _STALLING or it.total)
        }

    @property
    def last_turn(self) -> Estimate | None:
        """Of an expert's estimate, the part that is exact: the loss in the game's last turn."""
        return None if self.exact else self.outcome["regret.exact"].estimate()

    @property
    def score(self) -> Estimate | None:
        """The score against the solver in every other seat, where it plays to win: an even share less the regret."""
        return self.per_game.taken_from(1 / self.rules.players) if self.objective == "score" else None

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

    def table(self) -> Table:
        """The loss from each kind of decision."""
        losses = {**self.by_kind, "all": self.per_game} | (
            {} if self.exact else {"of which, last turn": self.last_turn}
        )
        return Table(["decision", f"{self.unit} lost [95%]"], list(losses.items()), digits=5)

    def _gist(self) -> str:
        return f"{self.per_game.text(4)} in {self.unit} a game"

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        rival, how = (
            ("optimal", "Exact") if self.exact else ("the expert", "The expert's estimate, but exact in the last turn")
        )
        meaning = "Optimal play makes no profit under these rules, so there is no share of it to give."
        if self.score and not self.exact:
            counted = f"counting {self.outcome['score'].count:,} games gave {self.outcome['score'].share().text(4)}"
            meaning = f"That is an estimated score of {self.score.text(4)} among experts; {counted}."
        elif self.score:
            meaning = f"That is a score of {self.score.text(4)} against perfect play."
        elif self.share_of_profit:
            aside = " Coins are not what these rules reward." * (not self.rules.pays_money)
            meaning = f"Its share of optimal profit is {self.share_of_profit.text(4)}.{aside}"
        mistakes = "".join(f"\n  - {words}" for _, words in self.mistakes)
        return [
            f"Regret: the {self.unit} that its moves gave away in a game against {rival}, without the luck. {how}.",
            self.table(),
            f"{meaning}\n{f'Its costliest mistakes:{mistakes}' if mistakes else 'It made no mistakes.'}",
        ]

    def to_json(self) -> dict[str, Any]:
        figures = {"score_against_perfect": self.score, "share_of_optimal_profit": self.share_of_profit}
        figures |= {"last_turn": self.last_turn, "counted_score": None if self.exact else self.outcome["score"].share()}
        return {
            "unit": self.unit,
            "exact": self.exact,
            **self.per_game.to_json("per_game"),
            "by_kind": {kind: loss.to_json("per_game") for kind, loss in self.by_kind.items()},
            **estimates_json(figures),
            "mistakes": [{"loss": loss, "text": words} for loss, words in self.mistakes],
        }


@dataclass(frozen=True)
class Pricing:
    """Which solvers price an agent's moves: the exact one, an expert, or both."""

    exact: bool = False
    #: The expert, as an agent.
    expert: AgentFactory | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, rules: Rules, objective: str | None, judge: AgentFactory | None) -> "Pricing":
        """With no objective: all that can judge these rules. Raises `InputError` if none can."""
        objective, expert = objective_of(rules, objective), judge or AgentFactory("expert", ExpertMaker())
        if objective == "win":
            win_solver(rules, expert.networks)
            return cls(expert=expert) if has_expert(rules) else cls(exact=True)
        if objective == "coins" or not (judge or needs_expert(rules)):
            solver_for(rules)
            return cls(exact=True)
        try:
            win_solver(rules, expert.networks)
        except InputError as unfitted:
            try:
                solver_for(rules)
            except InputError as unsolved:
                raise InputError(f"{unsolved} {unfitted}") from None
            return cls(exact=True, notes=[f"The regret is in coins alone. {unfitted}"])
        return cls(available("optimal", rules) is not None, expert)


def regret_if_ready(rules: Rules, agent: AgentFactory, games: int, seed: int) -> Regret | None:
    """Its regret among experts or perfect players, if the rules reward a win whose values need no long solve."""
    try:
        solver, rival = win_solver(rules), builtin("expert", rules)
    except InputError:
        return None
    if rules.pays_money or not solver.is_ready:
        return None
    match = Match(rules, versus(rules, agent, rival), games, seed, watchers=[partial(RegretWatcher, solver)])
    return Regret.of(solver, match.play())
