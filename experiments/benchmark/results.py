"""What a learner achieved on some tasks, and the file that keeps it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import check_format, parse_json, read_text
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.differences import Uncertain, average, log_mean_of, mean_of
from ballyhoo.evaluation.stats.seeds import estimate_from_json
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.protocol import (
    LEAST_RELATIVE_REGRET,
    LEVEL,
    MOST_IMAGINED,
    OVERRUN,
    PROTOCOL,
    VERSIONS,
)
from ballyhoo.experiments.benchmark.search import Search

FORMAT = 2
RESULTS_FILE = "benchmark.json"
PUBLISHED = Path(__file__).parent / "published"
_MAX_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Point:
    """One measure of one run.

    Attributes:
        mark: The number of decisions at which it was due.
        decisions: The decisions that the learner had really made.
        imagined: The decisions that it had made in imagined games.
        cpu_seconds: Its processor time, without the measuring.
        regret: With its interval over the games.
    """

    mark: int
    decisions: float
    imagined: float
    cpu_seconds: float
    regret: Estimate


@dataclass(frozen=True)
class TaskResults:
    """A learner's runs on one task.

    Attributes:
        conditions: The rules, and whatever else must be the same for two results to be compared.
        baselines: The regret of `heuristic` and of `greedy`.
        curves: Each seed's points, of which the last is at its end.
    """

    conditions: dict[str, Any]
    baselines: Mapping[str, Estimate]
    curves: Mapping[int, Sequence[Point]]

    @property
    def rules(self) -> Rules:
        return rules_from_dict(self.conditions)

    @property
    def unit(self) -> str:
        """What the regret is in."""
        return self.rules.money_name if self.rules.pays_money else "wins"

    @property
    def sums_fitted_gaps(self) -> bool:
        """Whether its figure is a fitted expert's sum of gaps, which is usually more than is really lost."""
        return self.conditions.get("yardstick", "exact") != "exact" and "measure" not in self.conditions

    @property
    def _least(self) -> float:
        """What is really lost to a fitted expert may be below 0."""
        return -np.inf if "measure" in self.conditions else 0

    @property
    def level(self) -> float:
        """The regret that counts as 1."""
        return self.baselines[LEVEL].mean

    @property
    def finals(self) -> list[Estimate]:
        """Each seed's last regret."""
        return [curve[-1].regret for curve in self.curves.values()]

    @property
    def regret(self) -> Estimate:
        """The mean of the seeds' last regrets, with its interval across the seeds."""
        return mean_of(self.finals).estimate().within(self._least)

    @property
    def marks(self) -> list[int]:
        """The marks at which every seed was measured."""
        return sorted(set.intersection(*({point.mark for point in curve} for curve in self.curves.values())))

    def at(self, mark: int) -> list[Point]:
        """Each seed's point."""
        return [next(point for point in curve if point.mark == mark) for curve in self.curves.values()]

    def mean_curve(self) -> list[Point]:
        """Means across the seeds."""
        return [
            _mean_point(points, mean_of([it.regret for it in points]).estimate().within(self._least))
            for points in map(self.at, self.marks)
        ]

    def log_relative_regret(self, mark: int) -> Uncertain:
        """The logarithm of the mean regret over `level`."""
        level = max(self.level, 1e-12)
        regrets = log_mean_of([point.regret for point in self.at(mark)], LEAST_RELATIVE_REGRET * level)
        return regrets - Uncertain(float(np.log(level)), ())

    @property
    def decisions_to_pass(self) -> int | None:
        """The decisions at the first point from which the mean regret stays below `level`, if there is one."""
        return _passing(self.mean_curve(), self.level)

    def to_json(self) -> dict[str, Any]:
        return {
            "regret": self.regret.mean,
            "ci95": self.regret.ci95,
            "unit": self.unit,
            "seeds": list(self.curves),
            "by_seed": [final.mean for final in self.finals],
            "decisions_to_pass_heuristic": self.decisions_to_pass,
            "imagined_decisions": self.mean_curve()[-1].imagined,
            "baselines": {name: {"regret": it.mean, "ci95": it.ci95} for name, it in self.baselines.items()},
            "conditions": self.conditions,
            "curves": [
                [vars(point) | {"regret": point.regret.mean, "ci95": point.regret.ci95} for point in curve]
                for curve in self.curves.values()
            ],
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "TaskResults":
        def point(it: dict[str, Any]) -> Point:
            decisions, imagined, seconds = (float(it[key]) for key in ("decisions", "imagined", "cpu_seconds"))
            return Point(int(it["mark"]), decisions, imagined, seconds, _regret_in(it))

        seeds_and_curves = zip(document["seeds"], document["curves"], strict=True)
        curves = {int(seed): [point(it) for it in curve] for seed, curve in seeds_and_curves}
        baselines = {str(name): _regret_in(it) for name, it in document["baselines"].items()}
        return cls(dict(document["conditions"]), baselines, curves)


@dataclass(frozen=True)
class Results:
    """A learner's runs on some tasks, all with one budget.

    Attributes:
        learner: Its label: the user's `name`, or else its own with any settings that it was given.
        steps: The budget, in decisions.
        version: The benchmark's version, or None for any other folder of runs.
        made_with: The software, and the command.
        draws_moves: Whether its agent was measured as it draws its moves.
        arguments: For each of the user's functions and classes, by its role, all that it was called with.
        search: The search that chose its settings, if one is on record.
        outside_help: What it had beside its own play. Each completes a sentence that starts with its name.
    """

    learner: str
    steps: int
    version: int | None
    tasks: Mapping[str, TaskResults]
    made_with: Mapping[str, str] = field(default_factory=dict)
    draws_moves: bool = False
    arguments: Mapping[str, Any] = field(default_factory=dict)
    search: Search | None = None
    outside_help: Sequence[str] = field(default=(), kw_only=True)

    @property
    def departures(self) -> list[str]:
        """How it differs from the protocol. An official result has none."""
        found = [f"it {deed}" for deed in self.outside_help]
        if self.version not in VERSIONS:
            return ["it is of no version of the benchmark that this release knows"]
        protocol = VERSIONS[self.version]
        if self.tasks.keys() != protocol.tasks.keys():
            found.append(f"it has {len(self.tasks)} of the {len(protocol.tasks)} tasks")
        if any(tuple(sorted(task.curves)) != protocol.seeds for task in self.tasks.values()):
            found.append(f"its seeds are not {protocol.seeds[0]} to {protocol.seeds[-1]}")
        if self.steps != protocol.steps:
            found.append(f"its budget is {self.steps:,} decisions, not {protocol.steps:,}")
        ends = [curve[-1] for task in self.tasks.values() for curve in task.curves.values()]
        if any(end.imagined > MOST_IMAGINED * end.decisions for end in ends):
            found.append(f"a run imagined more than {MOST_IMAGINED} decisions for each real one")
        most = max(end.decisions for end in ends)
        if most > self.steps * (1 + OVERRUN):
            found.append(f"a run made {most:,.0f} decisions, well past its budget")
        for name, task in self.tasks.items():
            if name not in protocol.tasks or task.conditions != protocol.tasks[name].conditions:
                found.append(f"the rules or the yardstick of {name} are not the version's")
        return found

    @property
    def decisions(self) -> int:
        """The decisions that a run really made, on average."""
        return round(np.mean([curve[-1].decisions for task in self.tasks.values() for curve in task.curves.values()]))

    @property
    def imagined(self) -> int:
        """The decisions that a run made in imagined games, on average."""
        return round(np.mean([curve[-1].imagined for task in self.tasks.values() for curve in task.curves.values()]))

    @property
    def caveats(self) -> list[str]:
        """What a reader of its figures must know, in sentences."""
        if self.version is not None and self.departures:
            return [f"{self.learner} is unofficial: {'; '.join(self.departures)}.", *self.play_caveats]
        return [*(f"{self.learner} {deed}." for deed in self.outside_help), *self.play_caveats]

    @property
    def play_caveats(self) -> list[str]:
        """Sentences on what its budget does not show of how it played."""
        found = []
        if abs(self.decisions - self.steps) > self.steps * OVERRUN:
            found.append(f"{self.learner} really made {self.decisions:,} decisions a run, not {self.steps:,}.")
        if self.imagined:
            found.append(f"{self.learner} also made {self.imagined:,} decisions a run in imagined games.")
        if self.draws_moves:
            found.append(f"The agents of {self.learner} draw their moves, and were measured so.")
        return found

    def only(self, names: Sequence[str]) -> "Results":
        """These tasks alone."""
        return replace(self, tasks={name: self.tasks[name] for name in names})

    def log_relative_regret(self, mark: int | None = None) -> Uncertain:
        """The logarithm of the geometric mean over the tasks, at a mark or at the end."""
        return average([task.log_relative_regret(mark or self.steps) for task in self.tasks.values()])

    @property
    def relative_regret(self) -> Estimate:
        """The geometric mean over the tasks of its regret over `heuristic`'s."""
        return self.log_relative_regret().exponential()

    def mean_curve(self) -> list[Point]:
        """The relative regret at each mark that every run has a point for, with the mean costs of a run."""
        tasks = self.tasks.values()
        return [
            _mean_point(
                [point for task in tasks for point in task.at(mark)], self.log_relative_regret(mark).exponential()
            )
            for mark in sorted(set.intersection(*(set(task.marks) for task in tasks)))
        ]

    @property
    def decisions_to_pass(self) -> int | None:
        """The decisions at the first point from which the relative regret stays below 1, if there is one."""
        return _passing(self.mean_curve(), 1)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": self.version,
            "benchmark_version": self.version,
            "learner": self.learner,
            "official": not self.departures,
            "unofficial_because": self.departures,
            "steps": self.steps,
            "decisions": self.decisions,
            "imagined_decisions": self.imagined,
            "draws_moves": self.draws_moves,
            "arguments": dict(self.arguments),
            "outside_help": list(self.outside_help),
            **self.relative_regret.to_json("relative_regret"),
            "decisions_to_pass_heuristic": self.decisions_to_pass,
            "tasks": {name: task.to_json() for name, task in self.tasks.items()},
            "made_with": dict(self.made_with),
            "tuning": self.search.to_json() if self.search else None,
        }

    @classmethod
    def load(cls, path: Path) -> "Results":
        """Read a results file. Every summary is worked out again from its curves."""
        source = f"The benchmark file {path}"
        document = parse_json(read_text(path, "benchmark file", _MAX_BYTES), source)
        check_format(document.get("format"), FORMAT, source)
        try:
            tasks = {str(name): TaskResults.from_json(task) for name, task in document["tasks"].items()}
            made_with = {str(key): str(text) for key, text in document["made_with"].items()}
            version = document["benchmark_version"]
            head = str(document["learner"]), int(document["steps"]), None if version is None else int(version)
            draws_moves, arguments = document.get("draws_moves") is True, dict(document.get("arguments", {}))
            search = Search.from_json(document["tuning"]) if document.get("tuning") else None
            found = cls(*head, tasks, made_with, draws_moves, arguments, search)
            found = replace(found, outside_help=[str(deed) for deed in document.get("outside_help", ())])
            found.to_json()
        except (KeyError, TypeError, ValueError, AttributeError, IndexError, StopIteration) as error:
            raise InputError(f"{source} is damaged ({brief(error)}). Run its benchmark again to rewrite it.") from None
        return found


@cache
def published(version: int | None = PROTOCOL.version) -> dict[str, Results]:
    """The reference learners' results on that version, by name, with the best first."""
    found = {path.stem: Results.load(path) for path in (PUBLISHED / f"v{version}").glob("*.json")}
    return dict(sorted(found.items(), key=lambda item: item[1].relative_regret.mean))


def _regret_in(document: dict[str, Any]) -> Estimate:
    return estimate_from_json(document["regret"], document["ci95"])


def _mean_point(points: Sequence[Point], regret: Estimate) -> Point:
    costs = np.mean([(point.decisions, point.imagined, point.cpu_seconds) for point in points], axis=0).tolist()
    return Point(points[0].mark, costs[0], costs[1], costs[2], regret)


def _passing(curve: Sequence[Point], level: float) -> int | None:
    passed_at = None
    for point in reversed(curve):
        # An agent that is level with it has not passed it, whatever the last digit says.
        if point.regret.mean >= level * (1 - 1e-9):
            break
        passed_at = round(point.decisions)
    return passed_at
