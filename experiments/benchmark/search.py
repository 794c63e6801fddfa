"""The record of a search for a learner's settings, which a result keeps so that it can be compared fairly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

from ballyhoo.core.wording import counted, listed
from ballyhoo.experiments.benchmark.protocol import PROTOCOL


@dataclass(frozen=True)
class Trial:
    """One setting, tried on each task.

    Attributes:
        settings: The values that were drawn.
        relative_regret: Over all the seeds that it had, or None if it failed.
        by_seed: Each seed's own relative regret.
        decisions: The most that any of its runs really made.
        error: Why it failed, if it did.
    """

    settings: Mapping[str, Any]
    relative_regret: float | None = None
    by_seed: Sequence[float] = ()
    decisions: int | None = None
    error: str = ""

    @property
    def first_result(self) -> float:
        """Its relative regret with the seed that every trial had. One that failed is worse than any."""
        return inf if self.error else self.by_seed[0]

    @property
    def rank(self) -> tuple[int, float]:
        """A key that sorts the best first. Trials that earned another seed go before the rest."""
        return -len(self.by_seed), inf if self.relative_regret is None else self.relative_regret

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"settings": dict(self.settings), "by_seed": list(self.by_seed)}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "Trial":
        settings = dict(document["settings"])
        if document["error"]:
            return cls(settings, error=str(document["error"]))
        figures = [float(figure) for figure in (document["relative_regret"], *document["by_seed"])]
        if len(figures) < 2 or not all(isfinite(figure) and figure > 0 for figure in figures):
            raise ValueError("a trial's relative regrets must be numbers above 0")
        decisions = document["decisions"]
        return cls(settings, figures[0], figures[1:], None if decisions is None else int(decisions))


@dataclass(frozen=True)
class Search:
    """All that was tried.

    Attributes:
        learner: What the command line calls the learner.
        code: The name of each function or class that its runs called, by its role and without its module.
        fixed: The settings that every trial was given, but for those that name code.
        space: For each key, its `low` and `high`, or its `choices`.
        steps: The budget of a run, in decisions.
        seeds: Every trial had the first, and the best few had the others.
    """

    learner: str
    code: Mapping[str, str]
    fixed: Mapping[str, Any]
    space: Mapping[str, Any]
    tasks: Sequence[str]
    steps: int
    seeds: Sequence[int]
    trials: Sequence[Trial]

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.rank)

    @property
    def effort(self) -> str:
        """How much was tried, in words. Two searches are equal if these are."""
        where = listed(self.tasks) if len(self.tasks) < len(PROTOCOL.tasks) else counted(len(self.tasks), "task")
        return f"{counted(len(self.trials), 'setting')}, each tried for {self.steps:,} decisions on {where}"

    def to_json(self) -> dict[str, Any]:
        return {
            "learner": self.learner,
            "best": dict(self.best.settings),
            "code": dict(self.code),
            "fixed": dict(self.fixed),
            "space": dict(self.space),
            "tasks": list(self.tasks),
            "steps": self.steps,
            "seeds": list(self.seeds),
            "trials": [trial.to_json() for trial in self.trials],
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "Search":
        code, fixed, space = (dict(document[key]) for key in ("code", "fixed", "space"))
        tasks, seeds = [str(name) for name in document["tasks"]], [int(seed) for seed in document["seeds"]]
        trials = [Trial.from_json(trial) for trial in document["trials"]]
        if all(trial.error for trial in trials) or any(trial.settings.keys() != space.keys() for trial in trials):
            raise ValueError("its trials are not those of a finished search of its space")
        return cls(str(document["learner"]), code, fixed, space, tasks, int(document["steps"]), seeds, trials)


def tuning_of(learner: str, search: Search | None) -> str:
    """How a learner was tuned, as a clause."""
    return f"{learner} has the best of {search.effort}" if search else f"{learner} has no recorded search"


def unequal_tuning(searches: Mapping[str, Search | None]) -> list[str]:
    """A sentence, if the searches of these learners were not equal; or else none."""
    efforts = {search.effort if search else None for search in searches.values()}
    if len(efforts) == 1:
        return []
    return [f"They were tuned unequally: {'; '.join(tuning_of(*item) for item in searches.items())}."]
