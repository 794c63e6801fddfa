"""The charts of some learners' results on the same tasks."""

from collections.abc import Sequence

import numpy as np

from ballyhoo.evaluation.reports.charts import Chart
from ballyhoo.evaluation.reports.log_curves import LogCurves, Panels, SeedDots
from ballyhoo.evaluation.reports.page import Section
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.protocol import LEAST_RELATIVE_REGRET, LEVEL
from ballyhoo.experiments.benchmark.relative import relative_figure, relative_seeds, unit_of
from ballyhoo.experiments.benchmark.results import Point, Results

# By the attribute of a point, the name of its axis and how a title calls it.
_COSTS = {"decisions": ("Decisions", "decisions"), "cpu_seconds": ("Processor seconds", "processor time")}


def overall_chart(learners: Sequence[Results], cost: str = "decisions") -> LogCurves:
    """Relative regret against a cost."""
    scale, words = _COSTS[cost]
    series = {_named(it): _against(cost, it.mean_curve()) for it in learners}
    seeds = {_named(it): _overall_seeds(it, cost) for it in learners}
    return LogCurves(f"Relative regret against {words}", "Relative regret", scale, series, 1, LEVEL, seeds)


def curve_sections(learners: Sequence[Results], of_times: str) -> list[Section]:
    """A section for each cost. `of_times` says where the processor times were taken."""
    bands = (
        "Both axes are logarithmic, and lower is better. A bold line is the mean across seeds, its band the interval, "
        "and each faint line a seed."
    )
    texts = {"decisions": bands, "cpu_seconds": f"The time of a run on one core, without its measuring. {of_times}"}
    return [
        Section(f"Regret against {words}", texts[cost], charts=_charts(learners, cost))
        for cost, (_, words) in _COSTS.items()
    ]


def task_charts(learners: Sequence[Results], cost: str = "decisions") -> Panels:
    """Each task's regret against a cost."""
    (scale, words), panels = _COSTS[cost], []
    for name, task in learners[0].tasks.items():
        series = {_named(it): _against(cost, it.tasks[name].mean_curve()) for it in learners}
        seeds = {_named(it): [_line(cost, curve) for curve in it.tasks[name].curves.values()] for it in learners}
        panels.append(LogCurves(f"{name} ({task.unit})", "Regret", scale, series, unit_of(task), LEVEL, seeds))
    return Panels(f"Regret on each task against {words}", "Regret", panels)


def final_chart(learners: Sequence[Results]) -> SeedDots:
    """Every run's last regret, on each task and overall."""
    rows = {}
    for name in learners[0].tasks:
        tasks = {_named(it): it.tasks[name] for it in learners}
        rows[name] = {learner: (relative_figure(it), relative_seeds(it).tolist()) for learner, it in tasks.items()}
    if len(rows) > 1:
        rows["overall"] = {
            _named(it): (it.relative_regret, [line[-1][1] for line in _overall_seeds(it, "decisions")])
            for it in learners
        }
    axis = f"Regret over {LEVEL}'s, on a log scale: mean, 95% interval, and a tick a seed"
    return SeedDots("Relative regret at the end", axis, rows, LEVEL, LEAST_RELATIVE_REGRET)


def _named(results: Results) -> str:
    """A chart may be shown without its page's notes."""
    return f"{results.learner} (with help)" if results.outside_help else results.learner


def _line(cost: str, curve: Sequence[Point]) -> list[tuple[float, float]]:
    return [(getattr(point, cost), point.regret.mean) for point in curve]


def _overall_seeds(results: Results, cost: str) -> list[list[tuple[float, float]]]:
    """For each seed that every task has, its mean cost and its own relative regret at each mark."""
    tasks, lines = list(results.tasks.values()), []
    marks, units = [point.mark for point in results.mean_curve()], [[unit_of(task)] for task in tasks]
    for seed in sorted(set.intersection(*(set(task.curves) for task in tasks))):
        curves = [[point for point in task.curves[seed] if point.mark in marks] for task in tasks]
        costs, regrets = np.array([_line(cost, curve) for curve in curves]).transpose(2, 0, 1)
        relative = np.exp(np.log(np.maximum(regrets / units, LEAST_RELATIVE_REGRET)).mean(axis=0))
        lines.append(list(zip(costs.mean(axis=0), relative, strict=True)))
    return lines


def _charts(learners: Sequence[Results], cost: str) -> list[Chart]:
    by_task = task_charts(learners, cost)
    return [overall_chart(learners, cost), by_task] if len(by_task.panels) > 1 else [by_task]


def _against(cost: str, curve: Sequence[Point]) -> list[tuple[float, Estimate]]:
    return [(getattr(point, cost), point.regret) for point in curve]
