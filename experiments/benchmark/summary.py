"""A learner's benchmark for a reader, beside the baselines and the reference learners."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, log
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.core.wording import counted, listed
from ballyhoo.evaluation.conditions import fixed_set
from ballyhoo.evaluation.reports.learning import Learning
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table, Worded
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.charts import curve_sections
from ballyhoo.experiments.benchmark.protocol import LEAST_RELATIVE_REGRET, LEVEL, WEAK
from ballyhoo.experiments.benchmark.results import Point, Results, TaskResults, published
from ballyhoo.experiments.runs.curves import curves_of
from ballyhoo.experiments.runs.table import Seeds
from ballyhoo.training.run.folder import Run

RELATIVE_REGRET = (
    f"Relative regret is the geometric mean over the tasks of a learner's regret over {LEVEL}'s, so 1 is "
    f"level with {LEVEL} and 0 is perfect."
)
_PRESETS = (
    "In version 1, ppo had help that no other learner might have: a preset for each task, and in boomtown and "
    "four-players a head start, which is free staff in some training games."
)


@dataclass(frozen=True, repr=False)
class Benchmark(Shown):
    """A learner's results on the benchmark.

    Attributes:
        results: Every seed's curve on every task.
        folder: Where its runs, its report and its tables are.
        runs: Its runs, for the figures that the learner logged.
        kept: How many of them had finished before.
    """

    results: Results
    folder: Path
    runs: Sequence[Run] = ()
    kept: int = 0

    @property
    def official(self) -> bool:
        """Whether it followed the protocol in everything."""
        return not self.results.departures

    @property
    def relative_regret(self) -> Estimate:
        """The geometric mean over the tasks of its regret over `heuristic`'s, with an interval across seeds."""
        return self.results.relative_regret

    @property
    def tasks(self) -> dict[str, TaskResults]:
        """By name: each one's `regret`, with an interval across seeds, and its `finals`, which are each seed's."""
        return dict(self.results.tasks)

    @property
    def finding(self) -> str:
        """The figure across tasks, in a sentence or two."""
        results, figure = self.results, self.relative_regret
        verdict = {-1: "better than", 0: "within noise of", 1: "worse than"}[figure.side_of(1)]
        verdict = f", which is {verdict} {LEVEL}" if figure.ci95 else ""
        status = results.caveats
        if self.official:
            status.insert(0, f"This is an official result of version {results.version}.")
        if results.search:
            status.append(f"Its setting is the best of {results.search.effort}.")
        return " ".join([f"{results.learner} has a relative regret of {figure.text()}{verdict}.", *status])

    @property
    def learners(self) -> list[Results]:
        """Its own results, and the results of the reference learners that were measured in the same way."""
        own = self.results
        others = [
            other.only(list(own.tasks))
            for other in published(own.version).values()
            if other.learner != own.learner and not mismatch(own, other)
        ]
        return [own, *others]

    @property
    def sample(self) -> str:
        """The budget and the seeds, in words."""
        seeds = list(next(iter(self.results.tasks.values())).curves)
        which = f"seeds {', '.join(map(str, seeds))}" if len(seeds) > 1 else f"seed {seeds[0]}"
        return f"{counted(len(self.results.tasks), 'task')}, {self.results.steps:,} decisions a run, {which}"

    def table(self) -> Table:
        """A row for each task and one for the relative regret, with a column for each learner and baseline."""
        table, notes = regret_table(self.learners), []
        for name, task in self.results.tasks.items():
            if deals := task.conditions.get("deals"):
                notes.append(f"The regret in {name} is measured on {fixed_set(deals)}.")
        if len(self.learners) == 1 and any(
            it.steps != self.results.steps for it in published(self.results.version).values()
        ):
            notes.append("The reference learners are left out, since they had another budget.")
        return replace(table, notes=[*table.notes, *notes])

    def curves(self) -> Table:
        """A row for each point of each run. Its interval is over that point's games."""
        rows: list[list[Cell]] = [
            [self.results.learner, name, task.unit, seed, *_costs(it), it.regret, it.regret.mean / task.level]
            for name, task in self.results.tasks.items()
            for seed, curve in task.curves.items()
            for it in curve
        ]
        costs = ["mark", "decisions", "imagined", "cpu_seconds"]
        return Table(["learner", "task", "unit", "seed", *costs, "regret", "relative_regret"], rows, left=3, digits=4)

    def rliable(self) -> dict[str, np.ndarray]:
        """The last points in rliable's format, which takes a higher score to be better.

        Returns:
            For each learner, (seeds, tasks) scores: 1 less the relative regret, so 0 is `heuristic` and 1 is perfect.
        """
        return {
            it.learner: np.array([[1 - seed.mean / task.level for seed in task.finals] for task in it.tasks.values()]).T
            for it in self.learners
        }

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order."""
        head, table = f"The Ballyhoo benchmark, version {self.results.version}: {self.sample}.", self.table()
        notes = [f"Note: {note}" for note in table.notes if note not in self.results.caveats]
        return [head, replace(table, notes=()), *notes, self.finding]

    def page(self) -> Page:
        """The table, and the curves against decisions and against processor time."""
        learners, results = self.learners, self.results
        of_times = "The reference learners' times were taken on another machine." if len(learners) > 1 else ""
        sections = [Section("Regret at the end", table=self.table()), *curve_sections(learners, of_times)]
        sections.append(Section("What a run costs", table=cost_table(learners)))
        tasks = results.tasks.items()
        by_task = [Seeds(name, [run for run in self.runs if run.rules == task.rules]) for name, task in tasks]
        sections += Learning([curves_of(seeds) for seeds in by_task if seeds.runs]).logged_sections()
        return Page(
            f"{results.learner} on the Ballyhoo benchmark",
            self.finding,
            sections,
            [task.rules for task in results.tasks.values()],
            self.sample,
            [results.made_with["command"]],
            regret_table(learners).notes,
            [results.made_with["software"]],
            for_print=True,
        )

    def to_json(self) -> dict[str, Any]:
        """What `benchmark --json` prints, and `benchmark.json` holds."""
        return self.results.to_json()


def _costs(point: Point) -> list[Cell]:
    return [point.mark, round(point.decisions), round(point.imagined), point.cpu_seconds]


def mismatch(one: Results, other: Results) -> str:
    """How the protocols of two results differ on the first one's tasks, or nothing if they do not."""
    if one.version != other.version:
        return f"one is {_kind_of(one)}, and the other {_kind_of(other)}"
    if one.steps != other.steps:
        return f"their budgets are {one.steps:,} and {other.steps:,} decisions"
    for name, task in one.tasks.items():
        if name not in other.tasks:
            return f"their tasks differ: {listed(one.tasks)} against {listed(other.tasks)}"
        theirs = other.tasks[name]
        if task.rules != theirs.rules:
            return f"one is of {task.rules.summary()}, and the other of {theirs.rules.summary()}"
        if task.conditions != theirs.conditions:
            return f"{name} was measured by other games or another yardstick"
    return ""


def _kind_of(results: Results) -> str:
    return "a folder of seeds or of other runs" if results.version is None else f"benchmark version {results.version}"


def measure_notes(results: Results) -> list[str]:
    """What the figure is, on the tasks where it is not exact."""
    notes = []
    if summed := [name for name, task in results.tasks.items() if task.sums_fitted_gaps]:
        notes.append(
            f"In {listed(summed)} the figure is the sum of gaps by an expert's estimate. That also counts the expert's "
            "own errors, so it is usually more than `ballyhoo eval --regret` finds to be really lost."
        )
    if lost := [name for name, task in results.tasks.items() if "measure" in task.conditions]:
        notes.append(
            f"In {listed(lost)} regret is an even share less the luck-adjusted score among experts. Below 0 a learner "
            f"beats the expert, and its relative regret there counts as {LEAST_RELATIVE_REGRET}."
        )
    return notes


def preset_notes(learners: Sequence[Results]) -> list[str]:
    """A sentence if any of them is `ppo` on version 1, under whatever name."""
    commands = [it.made_with.get("command", "").split()[:3] for it in learners if it.version == 1]
    return [_PRESETS] if ["ballyhoo", "benchmark", "ppo"] in commands else []


def regret_table(learners: Sequence[Results]) -> Table:
    """Each learner's regret at the end, and that of the baselines on the same games."""
    tasks, names = learners[0].tasks, (LEVEL, WEAK)
    rows: list[list[Cell]] = [
        [f"{name} ({task.unit})", *(it.tasks[name].regret for it in learners), *(task.baselines[it] for it in names)]
        for name, task in tasks.items()
    ]
    weak = exp(np.mean([log(task.baselines[WEAK].mean / task.level) for task in tasks.values()]))
    rows.append(["relative regret", *(it.relative_regret for it in learners), 1.0, weak])
    notes = [
        f"Regret is what an agent's moves give away in a game, so lower is better. {RELATIVE_REGRET}",
        "Brackets are 95% intervals: a learner's across its seeds, and a baseline's over the games.",
    ]
    notes += measure_notes(learners[0])
    notes += preset_notes(learners)
    # A reference learner is official, though it is shown here on fewer tasks.
    notes += learners[0].caveats + [caveat for it in learners[1:] for caveat in it.play_caveats]
    return Table(["task", *(it.learner for it in learners), *names], rows, digits=4, notes=notes)


def cost_table(learners: Sequence[Results]) -> Table:
    """Means over each learner's runs."""
    rows: list[list[Cell]] = []
    for it in learners:
        last = it.mean_curve()[-1]
        costs: list[Cell] = [round(last.decisions), round(last.imagined), Worded.of(last.cpu_seconds, ".1f")]
        rows.append([it.learner, *costs, it.decisions_to_pass or "not reached"])
    headings = ["learner", "decisions", "imagined", "processor seconds", f"decisions to pass {LEVEL}"]
    return Table(headings, rows)
