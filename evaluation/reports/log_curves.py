"""Charts of regret on log axes: against a cost, in one panel or several, and at the end of every run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ballyhoo.evaluation.reports.charts import COLOURS, Chart, Lines, label
from ballyhoo.evaluation.reports.scatter import Scatter
from ballyhoo.evaluation.stats.tables import Cell, Table, Worded
from ballyhoo.evaluation.stats.tally import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import SubFigure

# Each series has a marker of its own, so that a print in grey can be read.
_MARKERS = "os^Dv<>"

# The labelled ticks in each power of ten, for an axis whose ends are more than that many times apart.
_TICKS = (150, (1,)), (20, (1, 3)), (8, (1, 2, 5)), (2.5, (1, 1.5, 2, 3, 5, 7)), (0, (1.2, 1.5, 2.5, *range(1, 10)))


@dataclass(frozen=True)
class LogCurves(Chart):
    """A line for each series, in the band of its intervals. A dashed line marks `level`, under `level_name`.

    `seeds` holds each series' own runs, which are drawn faintly behind it.
    """

    scale: str
    series: Mapping[str, Sequence[tuple[float, Estimate]]]
    level: float
    level_name: str
    seeds: Mapping[str, Sequence[Sequence[tuple[float, float]]]] = field(default_factory=dict)

    def draw(self, axes: Axes) -> dict[str, object]:
        axes.set(xscale="log", yscale="log", xlabel=self.scale, ylabel=self.axis)
        # A log axis has no 0, so perfect play is drawn at a thousandth of the level.
        floor, legend, bands = self.level / 1000, dict[str, object](), []
        for place, (name, points) in enumerate(self.series.items()):
            colour, marker = COLOURS[place % len(COLOURS)], _MARKERS[place % len(_MARKERS)]
            costs = [max(cost, 1e-3) for cost, _ in points]
            means = np.maximum([figure.mean for _, figure in points], floor)
            style = {"color": colour, "marker": marker, "markersize": 3, "linewidth": 1.2, "zorder": 9 - place / 10}
            (legend[name],) = axes.plot(costs, means, **style)  # type: ignore[arg-type]
            for seed in self.seeds.get(name, ()):
                line = np.maximum(seed, (1e-3, floor)).T
                axes.plot(*line, color=colour, alpha=0.35, linewidth=0.5, marker=".", markersize=2)
            ends = [figure.ci95 or [figure.mean] * 2 for _, figure in points]
            bands.append((costs, np.maximum(ends, floor).T, colour))
        legend[self.level_name] = axes.axhline(self.level, color="black", linestyle="--", linewidth=0.9)
        # With few seeds an interval can reach 0, so the lines set the range.
        bottom, top = axes.get_ylim()
        axes.set_ylim(bottom / 1.15, top * 1.15)
        for costs, (lows, highs), colour in bands:
            axes.fill_between(costs, lows, highs, color=colour, alpha=0.15, linewidth=0)
        _tick(axes.xaxis)
        _tick(axes.yaxis)
        axes.grid(alpha=0.25)
        return legend

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [name, Worded.of(cost, ",.0f" if cost >= 100 else ".1f"), figure]
            for name, points in self.series.items()
            for cost, figure in points
        ]
        return Table(["learner", self.scale, self.axis], rows, digits=4)


@dataclass(frozen=True)
class Panels(Chart):
    """Small charts of the same series against the same cost, each under its own title, which is a `heading`."""

    panels: Sequence[LogCurves | Lines | Scatter]
    heading: str = "task"

    def _shape(self, narrow: bool) -> tuple[int, int]:
        columns = min(len(self.panels), 2 if narrow or len(self.panels) == 4 else 3)
        return -(-len(self.panels) // columns), columns

    def height_if(self, narrow: bool) -> float:
        return 0.8 + 1.9 * self._shape(narrow)[0]

    def draw(self, axes: Axes) -> dict[str, object]:
        return self.panels[0].draw(axes)

    def draw_in(self, figure: SubFigure, narrow: bool) -> dict[str, object]:
        legend: dict[str, object] = {}
        rows, columns = self._shape(narrow)
        for place, panel in enumerate(self.panels):
            axes = figure.add_subplot(rows, columns, place + 1)
            legend |= panel.draw(axes)
            axes.set_title(label(panel.title, 30), fontsize=9.5)
            axes.tick_params(labelsize=8)
            is_at_left, is_at_bottom = place % columns == 0, place + columns >= len(self.panels)
            axes.set(ylabel=self.axis if is_at_left else "", xlabel=panel.scale if is_at_bottom else "")
        return legend

    def table(self) -> Table:
        first = self.panels[0].table()
        rows = [[panel.title, *row] for panel in self.panels for row in panel.table().rows]
        return Table([self.heading, *first.headings], rows, left=2, digits=first.digits)


@dataclass(frozen=True)
class SeedDots(Chart):
    """Rows in which each series has its mean and interval, over a tick for each seed. A dashed line marks 1."""

    #: By row and then by series, the mean and the seeds.
    rows: Mapping[str, Mapping[str, tuple[Estimate, Sequence[float]]]]
    level_name: str
    floor: float

    @property
    def height(self) -> float:
        return 1.0 + sum(0.15 + 0.12 * len(series) for series in self.rows.values())

    def draw(self, axes: Axes) -> dict[str, object]:
        axes.set(xscale="log", xlabel=self.axis)
        legend, intervals = dict[str, object](), []
        for row, series in enumerate(self.rows.values()):
            for place, (name, (figure, seeds)) in enumerate(series.items()):
                colour, marker = COLOURS[place % len(COLOURS)], _MARKERS[place % len(_MARKERS)]
                height = row - 0.4 + 0.8 * (place + 0.5) / len(series)
                axes.plot(np.maximum(seeds, self.floor), [height] * len(seeds), "|", color=colour, markersize=7)
                mean = max(figure.mean, self.floor)
                (legend[name],) = axes.plot(mean, height, marker, color=colour, markersize=4)
                intervals.append((height, np.maximum(figure.ci95 or [mean, mean], self.floor), colour))
        legend[self.level_name] = axes.axvline(1, color="black", linestyle="--", linewidth=0.9)
        # With few seeds an interval can reach 0, so the seeds set the range.
        left, right = axes.get_xlim()
        axes.set_xlim(left / 1.1, right * 1.1)
        for height, (low, high), colour in intervals:
            axes.hlines(height, low, high, color=colour, alpha=0.3, linewidth=3)
        axes.set_yticks(range(len(self.rows)), [label(name) for name in self.rows])
        axes.set_ylim(len(self.rows) - 0.5, -0.5)
        for row in range(1, len(self.rows)):
            axes.axhline(row - 0.5, color="grey", alpha=0.25, linewidth=0.8)
        _tick(axes.xaxis)
        axes.grid(axis="x", alpha=0.25)
        return legend

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [row, name, figure, ", ".join(f"{seed:.3f}" for seed in seeds)]
            for row, series in self.rows.items()
            for name, (figure, seeds) in series.items()
        ]
        return Table(["task", "learner", "mean", "seeds"], rows, left=2)


def _tick(axis: Axis) -> None:
    """Give a log axis a few plain labels."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    subs = next(subs for least_span, subs in _TICKS if high / low > least_span)
    axis.set_major_locator(LogLocator(subs=subs))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _short(value)))
    axis.set_minor_formatter(NullFormatter())


def _short(value: float) -> str:
    """A number in few characters, as in `300k` and `0.03`."""
    for unit, letter in (1e9, "B"), (1e6, "M"), (1e3, "k"):
        if value >= unit:
            return f"{value / unit:g}{letter}"
    return f"{value:g}"
