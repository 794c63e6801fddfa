"""The results of a sweep: a cell for each point of a grid and each seed, summarised across the seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb
from pathlib import Path
from typing import Any

from ballyhoo.core.options import settings_text, value_text
from ballyhoo.core.wording import listed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.reports.charts import Chart, Dots, Lines
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.differences import gap_between, mean_of
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import REGRET, Figures, across_seeds, figures_json, regret_in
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
    #: Who really played, in a sweep of eval or balance.
    agent: str | None = None
    notes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return settings_text(self.settings) + f", seed {self.seed}" if self.settings else f"seed {self.seed}"


@dataclass(frozen=True)
class Point:
    """The cells that differ only in their seeds."""

    settings: dict[str, Any]
    #: How many of the cells finished.
    seeds: int
    #: With one seed, each interval is that over its games; with more, that across the seeds.
    figures: Figures
    #: The figures of each seed that finished.
    by_seed: Sequence[Figures]
    agent: str | None
    notes: Sequence[str]


@dataclass(frozen=True, repr=False)
class Sweep(Shown):
    """A task's results over a grid.

    Attributes:
        task: `train`, `eval` or `balance`.
        rules: The rules that the grid varies.
        seeds: The seeds of every point.
        cells: One for each point and seed, in the grid's order, with the seeds of a point together.
        folder: Where the cells, the table and the report are.
        command: The command that gives it again.
    """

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
            cells = self.cells[start : start + count]
            done = [cell.figures for cell in cells if cell.error is None]
            notes = list(dict.fromkeys(note for cell in cells for note in cell.notes))
            fitted = any(regret_in(cell.result or {}).get("exact") is False for cell in cells)
            figures = done[0] if count == 1 and done else across_seeds(done, fitted)
            points.append(Point(cells[0].settings, len(done), figures, done, cells[0].agent, notes))
        return points

    @property
    def figure_names(self) -> list[str]:
        """Regret comes first."""
        names = dict.fromkeys(name for point in self.points for name in point.figures)
        return sorted(names, key=lambda name: not name.startswith(REGRET))

    @property
    def sample(self) -> str:
        kind = "over its games" if len(self.seeds) == 1 else "across seeds"
        seeds = f"{'seed' if len(self.seeds) == 1 else 'seeds'} {', '.join(map(str, self.seeds))}"
        return f"{len(self.cells):,} cells of {self.task}, with {seeds}; each interval is {kind}"

    @property
    def finding(self) -> str:
        """How far the main figure moves over the grid. If that is within noise, a figure that does move comes first."""
        failed = f" {len(self.failures):,} of {len(self.cells):,} cells failed." if self.failures else ""
        if not self.figure_names:
            return f"There are no figures to compare.{failed}"
        return self._comparison() + failed

    @property
    def _main_figure(self) -> str:
        names = self.figure_names
        if names[0].startswith(REGRET) and all(names[0] in point.figures for point in self.points if point.seeds):
            return names[0]
        return "score vs heuristic" if "score vs heuristic" in names else names[0]

    def _comparison(self) -> str:
        main = self._main_figure
        if len(ranked := self._ranked(main)) == 1:
            return f"The {main} is {_text(main, ranked[0])}."
        if self.task == "train" and len(self.seeds) == 1:
            return f"{self._span(main)} One seed cannot tell a setting from the luck of a run, so add --seeds 0-4."
        others = [name for name in self.figure_names if name != main and len(self._ranked(name)) > 1]
        # The main figure has half of the allowance for a false alarm, and the others share the rest.
        if self._gap(main, 2 if others else 1).low > 0:
            return f"{self._span(main)} That difference is beyond noise."
        gaps = {name: gap for name in others if (gap := self._gap(name, 2 * len(others))).low > 0}
        if not gaps:
            return f"{self._span(main)} That difference is within noise."
        clearest = max(gaps, key=lambda name: gaps[name].low / gaps[name].mean)
        rest = [name for name in gaps if name != clearest]
        also = f", as is that in {listed(rest)}" if rest else ""
        return f"{self._span(clearest)} That difference is beyond noise{also}. That in the {main} is within noise."

    def _ranked(self, name: str) -> list[Point]:
        """The points that have the figure, lowest first."""
        return sorted((point for point in self.points if name in point.figures), key=lambda it: it.figures[name].mean)

    def _span(self, name: str) -> str:
        lowest, *_, highest = self._ranked(name)
        low, high = (f"{_text(name, point)} with {settings_text(point.settings)}" for point in (lowest, highest))
        subject = f"The {name}" if name.startswith(("score", REGRET)) else f"The figure for {name}"
        return f"{subject} runs from {low} to {high}."

    def _gap(self, name: str, figures: int) -> Estimate:
        """The highest less the lowest, allowing for their having been picked from all the points of so many figures."""
        ranked = self._ranked(name)
        comparisons = figures * comb(len(ranked), 2)
        if len(self.seeds) == 1:
            return gap_between(ranked[0].figures[name], ranked[-1].figures[name], comparisons)
        low, high = (mean_of([seed[name] for seed in it.by_seed if name in seed]) for it in (ranked[0], ranked[-1]))
        return (high - low).estimate(comparisons)

    def table(self) -> Table:
        """A row for each point. In a sweep of eval or balance, its `agent` says who really played."""
        names, points = self.figure_names, self.points
        words: dict[str, list[Cell]] = {axis: [value_text(it.settings[axis]) for it in points] for axis in self.axes}
        if self.task != "train":
            words["agent"] = [point.agent for point in points]
        rows: list[list[Cell]] = [
            [*(column[row] for column in words.values()), point.seeds, *(point.figures.get(name) for name in names)]
            for row, point in enumerate(points)
        ]
        notes = dict.fromkeys(note for point in points for note in point.notes)
        shared = [note for note in notes if all(note in point.notes for point in points if point.seeds)]
        own = [[note for note in point.notes if note not in shared] for point in points]
        digits = 4 if names and names[0].startswith(REGRET) else 3
        return Table([*words, "seeds", *names], rows, len(words), digits, shared, own)

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order."""
        table = self.table()
        notes = [f"Note: {note}" for note in table.all_notes]
        return [f"{self.rules.summary()}: {self.sample}.", replace(table, notes=(), row_notes=()), self.finding, *notes]

    def to_json(self) -> dict[str, Any]:
        """What `sweep --json` prints."""
        return {
            **self.rules.to_dict(changed_only=True),
            "task": self.task,
            "folder": str(self.folder),
            "seeds": list(self.seeds),
            "finding": self.finding,
            "points": [
                {
                    "settings": point.settings,
                    "agent": point.agent,
                    "seeds": point.seeds,
                    "figures": figures_json(point.figures),
                    "notes": list(point.notes),
                }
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


def _text(name: str, point: Point) -> str:
    return point.figures[name].text(4 if name.startswith(REGRET) else 3)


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
    return Page(title, swept.finding, sections, [swept.rules], swept.sample, [swept.command], swept.table().all_notes)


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
