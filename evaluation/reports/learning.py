"""Learning curves across seeds, and their report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.reports.charts import Lines
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.seeds import Figures, across_seeds
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, across

REGRET = "regret: share of a win given away"


@dataclass(frozen=True)
class Curves:
    """Runs that differ only in their seeds. `curves[seed][steps]` is `measure` after that many steps."""

    name: str
    rules: Rules
    measure: str
    curves: dict[int, dict[int, float]]
    #: The last evaluation of each run that has finished.
    finals: list[Figures]
    commands: list[str]
    software: list[str]
    #: The same runs' distance from perfect or expert play, where they logged it.
    regret: "Curves | None" = None

    @property
    def mean(self) -> dict[int, Estimate]:
        """At the steps that every seed has reached, so that no point is an average of fewer."""
        shared = sorted(set.intersection(*(set(curve) for curve in self.curves.values())))
        return {steps: across([curve[steps] for curve in self.curves.values()]) for steps in shared}

    @property
    def ending(self) -> str:
        steps, last = max(self.mean.items())
        spread = f"{last.text()} across {len(self.curves)} seeds" if last.ci95 else f"{last.mean:.3f}, with one seed"
        return f"For {self.name}, the {self.measure} after {steps:,} steps is {spread}."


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
        for group in [*self.groups, *(it.regret for it in self.groups if it.regret)]:
            together.setdefault((group.rules.title, group.rules.players, group.measure), []).append(group)
        return [
            Lines(
                f"Learning {title}",
                measure[0].upper() + measure[1:],
                "Training steps (millions)",
                {group.name: _in_millions(group.mean) for group in groups},
                0 if measure == REGRET else 1 / players if players > 1 else None,
                {group.name: [_in_millions(curve) for curve in group.curves.values()] for group in groups},
            )
            for (title, players, measure), groups in together.items()
        ]

    def table(self) -> Table:
        """Each set's last point, and its evaluation if its runs have finished."""
        finals = [across_seeds(group.finals if len(group.finals) == len(group.curves) else []) for group in self.groups]
        names = list(dict.fromkeys(name for figures in finals for name in figures))
        rows: list[list[Cell]] = [
            [group.name, len(group.curves), *max(group.mean.items()), *(figures.get(name) for name in names)]
            for group, figures in zip(self.groups, finals, strict=True)
        ]
        return Table(["runs", "seeds", "steps", "last point", *names], rows)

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
        text = "A bold line is the mean across seeds, with its interval as a band. Each thin line is one seed."
        sections = [Section("During training", text, charts=self.charts()), Section("At the end", table=self.table())]
        return Page(
            "Learning curves",
            self.finding,
            sections,
            list(dict.fromkeys(group.rules for group in self.groups)),
            "; ".join(f"{group.name}: seeds {', '.join(map(str, group.curves))}" for group in self.groups),
            [command for group in self.groups for command in group.commands],
            made_with=list(dict.fromkeys(line for group in self.groups for line in group.software)),
        )


def _in_millions(curve: dict[int, Any]) -> dict[float, Any]:
    return {steps / 1e6: value for steps, value in curve.items()}
