"""The learning curve of a run: when a point is due, and what is measured there."""

import time
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.compile_time import WorkClock
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.evaluation.match import Match, versus
from ballyhoo.evaluation.regret import RegretSample
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.training.learner import Trainer
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.metrics import Metrics, with_gaps_named
from ballyhoo.training.run.schedule import Schedule


class Curve:
    """Measures a trainer as it goes. Its scores are on games that training and `eval` never see.

    Attributes:
        metrics: A row for each point so far.
        clock: The processor time, which leaves out compiling while it is `listening`.
    """

    def __init__(self, run: Run, schedule: Schedule, opponent: AgentFactory, metrics: Metrics) -> None:
        self.metrics = with_gaps_named(metrics) if schedule.sample and schedule.sample.takes_out_luck else metrics
        self._run, self._schedule, self._opponent = run, schedule, opponent
        self._deals, _ = conditions(run.rules, [opponent], None)
        last = metrics[-1] if metrics else {}
        self.clock = WorkClock()
        # The clocks' readings at step 0, had there been no break. The processor's is moved on past any measuring.
        self._wall_start = time.monotonic() - last.get("seconds", 0)
        self._processor_start = self.clock.seconds() - last.get("cpu_seconds", 0)

    @property
    def status(self) -> str:
        """The latest result, for a progress bar."""
        row = self.metrics[-1] if self.metrics else {}
        if "score" in row:
            return f"score {row['score']:.3f} against {self._opponent.name}"
        return f"{row['mean_money']:.2f} {self._run.rules.money_name}" if row else ""

    def measure_if_due(self, trainer: Trainer) -> bool:
        """Add a row to `metrics` if a mark has been passed since the last. Returns whether it did."""
        schedule, steps = self._schedule, trainer.steps
        last_steps = self.metrics[-1]["steps"] if self.metrics else -1

        def has_passed(marks: Sequence[int]) -> bool:
            return bisect_right(marks, steps) > bisect_right(marks, last_steps)

        if not has_passed(schedule.score_marks):
            return False
        began, agent = self.clock.seconds(), trainer.agent()
        if agent.instance is not None:
            # An instance's games follow from its name, and it may remember those of the last point.
            agent = replace(agent, name=f"{agent.name} at step {steps:,}")
        figures = self._scores(agent)
        if (sample := schedule.sample_at(steps)) and has_passed(schedule.regret_marks):
            figures |= _regrets(sample, agent)
        means = {name: figure.mean for name, figure in figures.items()}
        row = {"steps": steps, "seconds": time.monotonic() - self._wall_start, **means}
        for name in "score" if "score" in figures else "mean_money", "regret", "sum_of_gaps":
            if name in figures and figures[name].ci95:
                row |= {f"{name}_low": figures[name].low, f"{name}_high": figures[name].high}
        row["cpu_seconds"] = began - self._processor_start
        self.metrics.append(row | {key: value for key, value in trainer.log(means).items() if key not in row})
        self._processor_start += self.clock.seconds() - began
        return True

    def _scores(self, agent: AgentFactory) -> dict[str, Estimate]:
        run, rules = self._run, self._run.rules
        lineup, seed = versus(rules, agent, self._opponent), derive_seed(run.seed, "monitor")
        outcome = Match(rules, lineup, run.spec.kind.curve_games, seed, self._deals).play()
        scores = {"mean_money": outcome["money"].estimate()}
        if rules.players > 1:
            scores["score"] = outcome["score"].share()
        return scores


def _regrets(sample: RegretSample, agent: AgentFactory) -> dict[str, Estimate]:
    if not sample.takes_out_luck:
        return {"regret": sample.figure(agent)}
    regret = sample.measure(agent)
    return {"regret": regret.per_game, "sum_of_gaps": regret.sum_of_gaps}
