"""The kinds of chart in a report. Each holds its figures, and draws itself on matplotlib axes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING

import numpy as np

from ballyhoo.evaluation.stats.tables import Table, one_line
from ballyhoo.evaluation.stats.tally import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers and hatching set later series apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS, _HATCHES = "os^Dv", ("", "///", "...", "xxx", "---")
_LONGEST_LABEL = 24


def label(text: str, longest: int = _LONGEST_LABEL) -> str:
    """A user's words, cut in the middle to fit a chart. Paths differ at their ends."""
    text = one_line(text)
    return text if len(text) <= longest else f"{text[: longest // 3]}…{text[longest // 3 + 1 - longest :]}"


@dataclass(frozen=True)
class Chart(ABC):
    """`axis` says what the figures are. A dashed line marks `reference`."""

    title: str
    axis: str

    @property
    def height(self) -> float:
        """The chart's height in inches, without a legend."""
        return 2.9

    @abstractmethod
    def draw(self, axes: Axes) -> dict[str, object]:
        """Draw it, and return what a legend should list."""

    def draw_in(self, figure: SubFigure, narrow: bool) -> dict[str, object]:
        """As `draw`, on axes of its own."""
        return self.draw(figure.subplots())

    def height_if(self, narrow: bool) -> float:
        """The chart's `height`, on a page or on a phone."""
        return self.height

    @abstractmethod
    def table(self) -> Table:
        """The figures behind it."""


@dataclass(frozen=True)
class Dots(Chart):
    """A row for each estimate, with its interval. An arrow marks a bound."""

    figures: Mapping[str, Estimate]
    reference: float | None = None
    #: If given, each dot is labelled with its mean to this many decimals.
    digits: int | None = None

    @property
    def height(self) -> float:
        return 1.0 + (0.34 if len(self.figures) < 12 else 0.22) * len(self.figures)

    def draw(self, axes: Axes) -> dict[str, object]:
        for row, figure in enumerate(self.figures.values()):
            marker = {(True, False): ">", (False, True): "<"}.get((isfinite(figure.low), isfinite(figure.high)), "o")
            axes.errorbar(figure.mean, row, xerr=_whiskers([figure]), fmt=marker, color=COLOURS[0], capsize=3, ms=5)
            if self.digits is not None:
                mean = f"{figure.mean:.{self.digits}f}"
                axes.annotate(mean, (figure.mean, row), (0, 5), textcoords="offset points", ha="center", fontsize=8)
        axes.margins(x=0.08)
        axes.set_yticks(range(len(self.figures)), [label(name) for name in self.figures])
        axes.set_ylim(len(self.figures) - 0.4, -0.7)
        axes.set_xlabel(self.axis, wrap=True)
        axes.locator_params("x", nbins=5)
        axes.grid(alpha=0.25)
        if self.reference is not None:
            axes.axvline(self.reference, color="grey", linestyle="--", linewidth=1)
        return {}

    def table(self) -> Table:
        return Table(["", self.axis], list(self.figures.items()))


@dataclass(frozen=True)
class Bars(Chart):
    """A group of bars for each label, with one bar for each series."""

    labels: Sequence[str]
    series: Mapping[str, Mapping[str, Estimate]]
    scale: str = ""
    digits: int = 3

    def draw(self, axes: Axes) -> dict[str, object]:
        width = 0.8 / len(self.series)
        legend: dict[str, object] = {}
        for place, (name, figures) in enumerate(self.series.items()):
            places = np.array([self.labels.index(key) for key in figures]) - 0.4 + (place + 0.5) * width
            lap, colour = divmod(place, len(COLOURS))
            legend[name] = axes.bar(
                places,
                [figure.mean for figure in figures.values()],
                width,
                yerr=_whiskers(list(figures.values())),
                color=COLOURS[colour],
                hatch=_HATCHES[lap % len(_HATCHES)],
                error_kw={"linewidth": 0.8},
            )
        axes.set_xticks(range(len(self.labels)), self.labels)
        axes.set(xlabel=self.scale, xlim=(-0.5, len(self.labels) - 0.5), ylim=(0, None), axisbelow=True)
        axes.set_ylabel(self.axis, wrap=True)
        axes.grid(axis="y", alpha=0.25)
        return {name: bars for name, bars in legend.items() if self.series[name]}

    def table(self) -> Table:
        rows = [[name, *(figures.get(key) for key in self.labels)] for name, figures in self.series.items()]
        return Table(["agent", *self.labels], rows, digits=self.digits)


@dataclass(frozen=True)
class Lines(Chart):
    """A line for each series, in the band of its intervals. `faint` holds lines to draw behind it, such as seeds."""

    scale: str
    series: Mapping[str, Mapping[float, Estimate]]
    reference: float | None = None
    faint: Mapping[str, Sequence[Mapping[float, float]]] | None = None

    def draw(self, axes: Axes) -> dict[str, object]:
        legend: dict[str, object] = {}
        bands = []
        for place, (name, points) in enumerate(self.series.items()):
            lap, colour = divmod(place, len(COLOURS))
            for line in (self.faint or {}).get(name, ()):
                axes.plot(list(line), list(line.values()), color=COLOURS[colour], alpha=0.35, linewidth=0.6)
            steps = sorted(points)
            means = np.array([points[step].mean for step in steps])
            marker = _MARKERS[lap % len(_MARKERS)]
            (legend[name],) = axes.plot(steps, means, color=COLOURS[colour], marker=marker, markersize=3)
            below, above = _whiskers([points[step] for step in steps])
            bands.append((steps, means - below, means + above, COLOURS[colour]))
        if self.reference is not None:
            axes.axhline(self.reference, color="grey", linestyle="--", linewidth=1)
        if self.faint:
            # With few seeds an early interval can be wider than the whole curve, so the seeds set the range.
            axes.set_ylim(axes.get_ylim())
        for steps, low, high, shade in bands:
            axes.fill_between(steps, low, high, color=shade, alpha=0.18, linewidth=0)
            if len(steps) == 1:
                axes.vlines(steps, low, high, color=shade, linewidth=1)
        axes.set_xlabel(self.scale)
        axes.set_ylabel(label(self.axis, 40))
        axes.grid(alpha=0.25)
        return {name: line for name, line in legend.items() if name}

    def table(self) -> Table:
        steps = sorted({step for points in self.series.values() for step in points})
        rows = [[f"{step:g}", *(points.get(step) for points in self.series.values())] for step in steps]
        return Table([self.scale, *(name or self.axis for name in self.series)], rows, digits=4)


@dataclass(frozen=True)
class Grid(Chart):
    """A cross table in colour: blue where the row is above `level`, and red where it is below."""

    names: Sequence[str]
    cells: Mapping[tuple[str, str], Estimate]
    level: float

    @property
    def height(self) -> float:
        return min(1.7 + 0.38 * len(self.names), 8)

    def draw(self, axes: Axes) -> dict[str, object]:
        names, count = self.names, len(self.names)
        means = np.array([[self.cells[a, b].mean if a != b else np.nan for b in names] for a in names])
        reach = max(np.nanmax(np.abs(means - self.level)), 1e-9)
        edges = np.arange(count + 1) - 0.5
        axes.pcolormesh(edges, edges, means - self.level, cmap="RdBu", vmin=-1.15 * reach, vmax=1.15 * reach)
        for (row, column), mean in np.ndenumerate(means if count <= 8 else means[:0]):
            if row != column:
                ink = "white" if abs(mean - self.level) > 0.65 * reach else "black"
                axes.text(column, row, f"{mean:.2f}", ha="center", va="center", color=ink, fontsize=8)
        labels = [label(name, 16) for name in names]
        axes.set_xticks(range(count), labels, rotation=35, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(count), labels)
        axes.set_xlabel(self.axis, wrap=True)
        axes.invert_yaxis()
        return {}

    def table(self) -> Table:
        return Table(["agent", *self.names], [[a, *(self.cells.get((a, b)) for b in self.names)] for a in self.names])


@dataclass(frozen=True)
class Chances(Chart):
    """A line for each player over the moves of a game. `marks` are the moves and players of mistakes."""

    lines: Mapping[str, Sequence[float]]
    marks: Sequence[tuple[int, str]]
    #: How far the game had got at each move.
    stages: Sequence[str]

    def draw(self, axes: Axes) -> dict[str, object]:
        legend: dict[str, object] = {}
        for move in range(1, len(self.stages)):
            if self.stages[move] != self.stages[move - 1]:
                axes.axvline(move, color="grey", alpha=0.25, linewidth=0.8)
        for (name, chances), colour in zip(self.lines.items(), COLOURS, strict=False):
            (legend[name],) = axes.plot(chances, color=colour)
        if self.marks:
            places = [move for move, _ in self.marks], [self.lines[name][move] for move, name in self.marks]
            legend["a mistake"] = axes.scatter(*places, marker="x", color="black", zorder=3)
        axes.set(xlabel="Moves made (a grey line starts each stage)", ylabel=self.axis, ylim=(-3, 103))
        axes.locator_params("x", integer=True)
        axes.grid(axis="y", alpha=0.25)
        return legend

    def table(self) -> Table:
        rows = [[move, *chances] for move, chances in enumerate(zip(*self.lines.values(), strict=True))]
        return Table(["moves made", *self.lines], rows, digits=1)


def _whiskers(figures: Sequence[Estimate]) -> np.ndarray:
    """(2, figures) how far each interval reaches below and above its mean; 0 where it is unbounded."""
    reach = np.array([(figure.mean - figure.low, figure.high - figure.mean) for figure in figures]).reshape(-1, 2).T
    return np.where(np.isfinite(reach), reach, 0).clip(0)
