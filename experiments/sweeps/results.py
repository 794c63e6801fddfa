"""The results of a sweep: a cell for each point of a grid and each seed, summarised across the seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ballyhoo.core.options import settings_text, value_text
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.reports.charts import Chart, Dots, Lines
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import Figures, across_seeds, figures_json
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate


@dataclass(frozen=True)
class CellResult:
    """One cell's `figures`, and the whole JSON of its task in `result`; or else its `error`."""

    settings: dict[str, Any]
    seed: int
    figures: Figures = field(default_factory=dict)
    result: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    #: Whether an earlier run had finished it.
    kept: bool = False

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [settings_text(self.settings), f"seed {self.seed}"]))


@dataclass(frozen=True)
class Point:
    """The cells that differ only in their seeds."""

    settings: dict[str, Any]
    #: How many of them finished.
    seeds: int
    #: With one seed, each interval is that over its games; with more, that across the seeds.
    figures: Figures


@dataclass(frozen=True, repr=False)
class Sweep(Shown):
    """`cells` are in the grid's order, with the seeds of a point together. `rules` are those that the grid varies."""

    task: str
    rules: Rules
    seeds: Sequence[int]
    cells: Sequence[CellResult]
    folder: Path
    command: str

    @property
    def axes(self) -> list[str]:
        return list(self.cells[0].settings)

    @property
    def failures(self) -> list[CellResult]:
        return [cell for cell in self.cells if cell.error is not None]

    @cached_property
    def points(self) -> list[Point]:
        points, count = [], len(self.seeds)
        for start in range(0, len(self.cells), count):
            done = [cell.figures for cell in self.cells[start : start + count] if cell.error is None]
            figures = done[0] if count == 1 and done else across_seeds(done)
            points.append(Point(self.cells[start].settings, len(done), figures))
        return points

    @property
    def figure_names(self) -> list[str]:
        return list(dict.fromkeys(name for point in self.points for name in point.figures))

    @property
    def sample(self) -> str:
        kind = "over its games" if len(self.seeds) == 1 else "across seeds"
        seeds = f"seed{'s' * (len(self.seeds) > 1)} {', '.join(map(str, self.seeds))}"
        return f"{len(self.cells):,} cells of {self.task}, with {seeds}; each interval is {kind}"

    @property
    def finding(self) -> str:
        """How far the main figure moves over the grid."""
        failed = f" {len(self.failures):,} of {len(self.cells):,} cells failed." if self.failures else ""
        if not (names := self.figure_names):
            return f"There are no figures to compare.{failed}"
        name = "score vs heuristic" if "score vs heuristic" in names else names[0]
        ranked = sorted((point for point in self.points if name in point.figures), key=lambda p: p.figures[name].mean)
        low, high = (point.figures[name] for point in (ranked[0], ranked[-1]))
        if len(ranked) == 1:
            return f"The {name} is {low.text()}.{failed}"
        lowest, highest = (settings_text(point.settings) for point in (ranked[0], ranked[-1]))
        noise = ", and those intervals overlap" * (low.high >= high.low)
        return f"The {name} runs from {low.text()} with {lowest} to {high.text()} with {highest}{noise}.{failed}"

    def table(self) -> Table:
        """A row for each point."""
        names = self.figure_names
        rows: list[list[Cell]] = [
            [*map(value_text, point.settings.values()), point.seeds, *(point.figures.get(name) for name in names)]
            for point in self.points
        ]
        return Table([*self.axes, "seeds", *names], rows, left=len(self.axes))

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_dict(changed_only=True),
            "task": self.task,
            "folder": str(self.folder),
            "seeds": list(self.seeds),
            "finding": self.finding,
            "points": [
                {"settings": point.settings, "seeds": point.seeds, "figures": figures_json(point.figures)}
                for point in self.points
            ],
            "cells": [
                {
                    "settings": cell.settings,
                    "seed": cell.seed,
                    "status": "failed" if cell.error is not None else "kept" if cell.kept else "done",
                    "error": cell.error,
                    "figures": figures_json(cell.figures),
                }
                for cell in self.cells
            ],
        }


_MOST_CHARTS, _MOST_LINES, _MOST_ROWS = 16, 14, 60


def sweep_page(swept: Sweep) -> Page:
    """A chart for each figure, the table, and any cells that failed."""
    charts = [chart for name in swept.figure_names[:_MOST_CHARTS] if (chart := _chart(swept, name))]
    sections = [Section("Across the grid", charts=charts)] if charts else []
    too_many = "" if charts or not swept.figure_names else "The grid has too many points to chart."
    sections.append(Section("All figures", too_many, table=swept.table()))
    if swept.failures:
        sections.append(Section("Failed cells", points=[f"{cell.name}: {cell.error}" for cell in swept.failures]))
    title = f"Sweep of {swept.task}: {swept.rules.summary()}"
    return Page(title, swept.finding, sections, [swept.rules], swept.sample, [swept.command])


def _chart(swept: Sweep, name: str) -> Chart | None:
    """Lines along the longest axis of numbers, if one has three values or more; or else a row for each point."""
    points, title = [point for point in swept.points if name in point.figures], name[0].upper() + name[1:]
    values = {axis: [point.settings[axis] for point in points] for axis in swept.axes}
    lengths = {axis: len(set(found)) for axis, found in values.items() if {*map(type, found)} <= {int, float}}
    if lengths and lengths[along := max(lengths, key=lengths.__getitem__)] >= 3:
        series: dict[str, dict[float, Estimate]] = {}
        for point in points:
            others = settings_text({axis: value for axis, value in point.settings.items() if axis != along})
            series.setdefault(others, {})[point.settings[along]] = point.figures[name]
        if len(series) <= _MOST_LINES:
            return Lines(title, name, along, series)
    if len(points) > _MOST_ROWS:
        return None
    rows = {", ".join(map(value_text, point.settings.values())): point.figures[name] for point in points}
    return Dots(f"{title}, by {', '.join(swept.axes)}" if swept.axes else title, name, rows)
