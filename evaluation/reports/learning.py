"""Learning curves across seeds, and their report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import has_fitted_yardstick
from ballyhoo.evaluation.reports.charts import Lines
from ballyhoo.evaluation.reports.log_curves import Panels
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.seeds import REGRET, SUM_OF_GAPS, Figures, across_seeds
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, across

# For each seed, a figure after each number of steps.
SeedCurves = dict[int, dict[int, Estimate]]
_MOST_LOGGED = 12
_STEPS = "Training steps (millions)"


def shared_steps(curves: Collection[dict[int, Estimate]]) -> list[int]:
    """The first curve's steps that lie within every curve, so that no point is a mean of fewer seeds."""
    first, last = max(map(min, curves)), min(map(max, curves))
    return sorted(steps for steps in next(iter(curves)) if first <= steps <= last)


@dataclass(frozen=True)
class Curves:
    """Runs that differ only in their seeds. `curves[seed][steps]` is `measure` after that many steps."""

    name: str
    rules: Rules
    measure: str
    curves: SeedCurves
    #: The last evaluation of each run that has finished.
    finals: list[Figures]
    commands: list[str]
    software: list[str]
    #: The same runs' distance from perfect or expert play, where they logged it.
    regret: "Curves | None" = None
    #: The figures that their learner logged, such as its losses, by name.
    logged: dict[str, SeedCurves] = field(default_factory=dict)
    #: Any fixed sets of deals that they used, in sentences.
    notes: Sequence[str] = ()

    @property
    def mean(self) -> dict[int, Estimate]:
        """Across the seeds, with a t interval; or for one seed its own points, each with its interval over games."""
        return {steps: point.within(*self._range) for steps, point in _mean_curve(self.curves).items()}

    @property
    def _range(self) -> tuple[float, float]:
        if self.measure.startswith(REGRET):
            return (-np.inf, np.inf) if has_fitted_yardstick(self.rules) else (0, np.inf)
        if self.measure.startswith(SUM_OF_GAPS):
            return 0, np.inf
        return (0, 1) if self.rules.players > 1 else (-np.inf, np.inf)

    @property
    def level(self) -> float | None:
        """What a chart marks: no regret, or an even share."""
        if self.measure.startswith((REGRET, SUM_OF_GAPS)):
            return 0
        return 1 / self.rules.players if self.rules.players > 1 else None

    @property
    def each_seed(self) -> list[dict[float, float]]:
        """For a chart, if there are several."""
        curves = self.curves.values() if len(self.curves) > 1 else ()
        return [{steps / 1e6: point.mean for steps, point in curve.items()} for curve in curves]

    @property
    def ending(self) -> str:
        """Its last point, in a sentence."""
        steps, last = max(self.mean.items())
        seeds = f" across {len(self.curves)} seeds" if len(self.curves) > 1 else ", with one seed"
        figure = last.text() if last.ci95 else f"{last.mean:.3f}"
        return f"For {self.name}, the {self.measure} after {steps:,} steps is {figure}{seeds}."


@dataclass(frozen=True)
class Learning:
    """Sets of runs, to be seen together."""

    groups: Sequence[Curves]

    @property
    def finding(self) -> str:
        return " ".join(group.ending for group in self.groups)

    def charts(self) -> list[Lines]:
        """One for each measure, since scores against different opponents or in different games share no scale."""
        together: dict[tuple[str, int, str], list[Curves]] = {}
        for group in [*(it.regret for it in self.groups if it.regret), *self.groups]:
            together.setdefault((group.rules.title, group.rules.players, group.measure), []).append(group)
        return [
            Lines(
                f"Learning {title}",
                measure[0].upper() + measure[1:],
                _STEPS,
                {group.name: _in_millions(group.mean) for group in groups},
                groups[0].level,
                {group.name: group.each_seed for group in groups if group.each_seed},
            )
            for (title, _, measure), groups in together.items()
        ]

    def logged_sections(self) -> list[Section]:
        """A section with a small chart of each figure that the learners logged, or none if they logged nothing."""
        names = list(dict.fromkeys(name for group in self.groups for name in group.logged))
        panels = []
        for name in names[:_MOST_LOGGED]:
            series = {
                it.name: _in_millions(_mean_curve(it.logged[name])) if name in it.logged else {} for it in self.groups
            }
            panels.append(Lines(name, name, _STEPS, series))
        text = "Each is the latest value at a point of the curve, as a mean across seeds."
        if len(names) > _MOST_LOGGED:
            text += f" These are the first {_MOST_LOGGED} of {len(names)}. Each run's metrics.csv has them all."
        chart = Panels("Logged figures", "", panels, heading="figure")
        return [Section("What the learner logged", text, charts=[chart])] if panels else []

    def table(self) -> Table:
        """Each set's last point, and its evaluation if its runs have finished."""
        finals = [
            across_seeds(it.finals if len(it.finals) == len(it.curves) else [], has_fitted_yardstick(it.rules))
            for it in self.groups
        ]
        names = list(dict.fromkeys(name for figures in finals for name in figures))
        rows: list[list[Cell]] = [
            [group.name, len(group.curves), *max(group.mean.items()), *(figures.get(name) for name in names)]
            for group, figures in zip(self.groups, finals, strict=True)
        ]
        notes = [group.notes for group in self.groups]
        return Table(["runs", "seeds", "steps", "last point", *names], rows, digits=4, row_notes=notes)

    def to_json(self) -> dict[str, Any]:
        return {
            "finding": self.finding,
            "groups": [
                {
                    "name": group.name,
                    **group.rules.to_dict(changed_only=True),
                    "seeds": list(group.curves),
                    "measure": group.measure,
                    "curve": [{"steps": steps, "mean": at.mean, "ci95": at.ci95} for steps, at in group.mean.items()],
                }
                for group in self.groups
            ],
        }

    def page(self) -> Page:
        text = (
            "A bold line is the mean across seeds, with its interval as a band, and each thin line is one seed. "
            "With one seed, the interval is over that point's games."
        )
        sections = [Section("During training", text, charts=self.charts()), Section("At the end", table=self.table())]
        sections += self.logged_sections()
        return Page(
            "Learning curves",
            self.finding,
            sections,
            list(dict.fromkeys(group.rules for group in self.groups)),
            "; ".join(f"{group.name}: seeds {', '.join(map(str, group.curves))}" for group in self.groups),
            [command for group in self.groups for command in group.commands],
            notes=self.table().all_notes,
            made_with=list(dict.fromkeys(line for group in self.groups for line in group.software)),
        )


def _mean_curve(by_seed: SeedCurves) -> dict[int, Estimate]:
    curves = list(by_seed.values())
    if len(curves) == 1:
        return curves[0]
    steps = shared_steps(curves)
    # A learner that is a function can yield at other steps for each seed.
    means = np.array([np.interp(steps, list(curve), [it.mean for it in curve.values()]) for curve in curves])
    return {step: across(column.tolist()) for step, column in zip(steps, means.T, strict=True)}


def _in_millions(curve: dict[int, Any]) -> dict[float, Any]:
    return {steps / 1e6: value for steps, value in curve.items()}
