"""The charts of some learners' results on the same tasks."""

from collections.abc import Sequence

from ballyhoo.evaluation.reports.charts import Chart
from ballyhoo.evaluation.reports.log_curves import LogCurves, Panels
from ballyhoo.evaluation.reports.page import Section
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.protocol import LEVEL
from ballyhoo.experiments.benchmark.results import Point, Results

# By the attribute of a point, the name of its axis and how a title calls it.
_COSTS = {"decisions": ("Decisions", "decisions"), "cpu_seconds": ("Processor seconds", "processor time")}


def overall_chart(learners: Sequence[Results], cost: str = "decisions") -> LogCurves:
    """Relative regret against a cost."""
    scale, words = _COSTS[cost]
    series = {it.learner: _against(cost, it.mean_curve()) for it in learners}
    return LogCurves(f"Relative regret against {words}", "Relative regret", scale, series, 1, LEVEL)


def curve_sections(learners: Sequence[Results], of_times: str) -> list[Section]:
    """A section for each cost. `of_times` says where the processor times were taken."""
    bands = (
        "Both axes are logarithmic, and lower is better. A line is the mean across seeds, and its band the interval."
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
        series = {it.learner: _against(cost, it.tasks[name].mean_curve()) for it in learners}
        panels.append(LogCurves(f"{name} ({task.unit})", "Regret", scale, series, max(task.level, 1e-9), LEVEL))
    return Panels(f"Regret on each task against {words}", "Regret", panels)


def _charts(learners: Sequence[Results], cost: str) -> list[Chart]:
    by_task = task_charts(learners, cost)
    return [overall_chart(learners, cost), by_task] if len(by_task.panels) > 1 else [by_task]


def _against(cost: str, curve: Sequence[Point]) -> list[tuple[float, Estimate]]:
    return [(getattr(point, cost), point.regret) for point in curve]
