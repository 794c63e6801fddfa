"""Is one learner better than another?"""

from dataclasses import dataclass, replace
from math import exp, isfinite, log, sinh
from typing import Any

from ballyhoo.configs.config_file import Source, flag_words
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import command_line, counted
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.reports.charts import Dots
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.differences import Uncertain, chance_of_less, mean_of, seeds_to_tell
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.charts import curve_sections
from ballyhoo.experiments.benchmark.protocol import LEVEL, OVERRUN, PROTOCOL
from ballyhoo.experiments.benchmark.results import Results, published
from ballyhoo.experiments.benchmark.search import unequal_tuning
from ballyhoo.experiments.benchmark.summary import RELATIVE_REGRET, measure_notes, mismatch

# When it cannot tell, it says how many seeds would show the gap that it saw, or this one if that is smaller.
_LEAST_GAP = log(1.05)


@dataclass(frozen=True)
class Difference:
    """Two learners on one task, or overall.

    Attributes:
        first: The first one's regret, or overall its relative regret.
        second: The second one's regret.
        difference: The first less the second, so it is below 0 where the first is better.
        probability_of_improvement: The chance that a run of the first has less regret than a run of the second.
        decisions_to_pass: The decisions that each needed to pass `heuristic`, or None if it did not.
    """

    first: Estimate
    second: Estimate
    difference: Estimate
    probability_of_improvement: Estimate
    decisions_to_pass: tuple[int | None, int | None]

    def to_json(self) -> dict[str, Any]:
        return {
            "difference": self.difference.mean,
            "ci95": self.difference.ci95,
            **self.first.to_json("first"),
            **self.second.to_json("second"),
            **self.probability_of_improvement.to_json("probability_of_improvement"),
            "decisions_to_pass_heuristic": dict(zip(("first", "second"), self.decisions_to_pass, strict=True)),
        }


def _passing(difference: Difference) -> list[Cell]:
    return [decisions or "not reached" for decisions in difference.decisions_to_pass]


def _remedy(own: Results, other: Results) -> str:
    """If the other is a reference learner's published result, a sentence with the command that runs it as one's own."""
    if not any(other.made_with == it.made_with for it in published().values()):
        return ""
    seeds = ",".join(map(str, next(iter(own.tasks.values())).curves))
    out = f"runs/{other.learner}-{own.steps}"
    if own.version is not None:
        words = ["benchmark", other.learner, "--tasks", ",".join(own.tasks)]
    elif len(own.tasks) == 1:
        (rules,) = (task.rules for task in own.tasks.values())
        words = ["train", game_id(rules), "--learner", other.learner, *flag_words([Source("", rules.changed())])]
    else:
        return ""
    command = command_line(["ballyhoo", *words, "--seeds", seeds, "--steps", str(own.steps), "--out", out])
    return f" Run {other.learner} in the same way, and compare with {out}: {command}"


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Two learners' results on the same tasks, under one protocol. Every interval is across their seeds.

    Attributes:
        first: The results of the first.
        second: The results of the second.
        caveats: What a reader must know of either, such as that it is unofficial.
    """

    first: Results
    second: Results
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, first: Results, second: Results) -> "Comparison":
        """Check that two results can be compared. An official one can stand beside one with only some of its tasks.

        Args:
            first: A learner's results.
            second: Another's.

        Returns:
            Their comparison.

        Raises:
            InputError: If they were made under different protocols.
        """
        caveats = tuple(dict.fromkeys(first.caveats + second.caveats))
        if not second.departures and first.tasks.keys() < second.tasks.keys():
            second = second.only(list(first.tasks))
        elif not first.departures and second.tasks.keys() < first.tasks.keys():
            first = first.only(list(second.tasks))
        if reason := mismatch(first, second) or mismatch(second, first):
            raise InputError(
                f"{first.learner} and {second.learner} were made under different protocols, so they cannot be "
                f"compared: {reason}.{_remedy(first, second) or _remedy(second, first)}"
            )
        return cls(first, second, caveats)

    @property
    def tasks(self) -> dict[str, Difference]:
        """By the task's name."""
        found = {}
        for name, one in self.first.tasks.items():
            other = self.second.tasks[name]
            difference = (mean_of(one.finals) - mean_of(other.finals)).estimate()
            chance = chance_of_less([(one.finals, other.finals)])
            passing = one.decisions_to_pass, other.decisions_to_pass
            found[name] = Difference(one.regret, other.regret, difference, chance, passing)
        return found

    @property
    def overall(self) -> Difference:
        """In relative regret. Its interval excludes 0 just when the verdict is that they differ."""
        first, second = self.first, self.second
        gap = self._log_ratio.estimate()
        middle = exp((first.log_relative_regret().value + second.log_relative_regret().value) / 2)

        def as_difference(log_ratio: float) -> float:
            """Between two figures with that ratio, whose geometric mean is `middle`."""
            return 2 * middle * sinh(max(min(log_ratio, 100), -100) / 2) if isfinite(log_ratio) else log_ratio

        mean = first.relative_regret.mean - second.relative_regret.mean
        difference = Estimate(mean, as_difference(gap.low), as_difference(gap.high))
        chance = chance_of_less([(task.finals, second.tasks[name].finals) for name, task in first.tasks.items()])
        passing = first.decisions_to_pass, second.decisions_to_pass
        return Difference(first.relative_regret, second.relative_regret, difference, chance, passing)

    @property
    def better(self) -> str | None:
        """`first` or `second`; or None if the difference is within noise."""
        return {-1: "first", 0: None, 1: "second"}[self._log_ratio.estimate().side_of(0)]

    @property
    def seeds_needed(self) -> int | None:
        """If it cannot tell: about how many seeds of each would, four times in five, were the gap as it seems."""
        if self.better:
            return None
        if not isfinite(self._log_ratio.variance):
            return len(PROTOCOL.seeds)
        return seeds_to_tell(max(abs(self._log_ratio.value), _LEAST_GAP), self._log_ratio, self._seeds)

    @property
    def finding(self) -> str:
        """The answer in a sentence, and in others any gap between the decisions that the two made or imagined."""
        sentences = [self._verdict]
        fewer, more = sorted((self.first, self.second), key=lambda it: it.decisions)
        if more.decisions - fewer.decisions > 2 * OVERRUN * more.steps:
            sentences.append(
                f"But {more.learner} made {more.decisions:,} decisions a run, and {fewer.learner} only "
                f"{fewer.decisions:,}."
            )
        for it in self.first, self.second:
            if it.imagined:
                sentences.append(f"{it.learner} also imagined {it.imagined:,} decisions a run.")
        sentences += unequal_tuning({it.learner: it.search for it in (self.first, self.second)})
        return " ".join(sentences)

    @property
    def _verdict(self) -> str:
        first, second, gap = self.first.learner, self.second.learner, self._log_ratio
        if self.better == "second":
            first, second, gap = second, first, gap.times(-1)
        ratio = gap.exponential()
        if self.better:
            return f"{first} is better than {second}: it has {ratio.text(2)} times the regret."
        if not ratio.ci95:
            return f"So few seeds cannot tell {first} from {second}: run about {self.seeds_needed} seeds of each."
        return (
            f"These seeds cannot tell {first} from {second}: the first has {ratio.text(2)} times the regret, and "
            f"a gap of {exp(max(abs(gap.value), _LEAST_GAP)) - 1:.0%} would take about {self.seeds_needed:,} seeds of "
            "each."
        )

    @property
    def sample(self) -> str:
        """The budget and the seeds, in words."""
        first, second = (len(next(iter(it.tasks.values())).curves) for it in (self.first, self.second))
        runs = f"{self.first.steps:,} decisions a run"
        return f"{counted(len(self.first.tasks), 'task')}, {runs}, {first} and {second} seeds"

    def table(self) -> Table:
        """A row for each task, and one for all of them."""
        labelled = {f"{name} ({self.first.tasks[name].unit})": it for name, it in self.tasks.items()}
        rows: list[list[Cell]] = [
            [label, it.first, it.second, it.difference, it.probability_of_improvement, *_passing(it)]
            for label, it in (labelled | {"relative regret": self.overall}).items()
        ]
        passing = [f"{side} passes {LEVEL} at" for side in "AB"]
        notes = [
            f"A is {self.first.learner}, and B is {self.second.learner}. Lower regret is better. {RELATIVE_REGRET}",
            "Brackets are 95% intervals across seeds. Each task's stands alone, so go by the last row.",
            "P(A better) is the probability of improvement: that a run of A has less regret than a run of B.",
            f"A learner passes {LEVEL} at the first measure, in decisions, from which its mean regret stays lower.",
            *measure_notes(self.first),
            *self.caveats,
        ]
        return Table(["task", "A", "B", "A - B", "P(A better)", *passing], rows, digits=4, notes=notes)

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order. The last is the answer."""
        table, head = self.table(), f"{self.first.learner} against {self.second.learner}: {self.sample}."
        return [head, replace(table, notes=()), "\n".join(table.notes), self.finding]

    def page(self) -> Page:
        """The table, the ratio on each task, and the curves."""
        first, second = self.first, self.second
        ratios = {
            name: (task.log_relative_regret(first.steps) - second.tasks[name].log_relative_regret(first.steps))
            for name, task in first.tasks.items()
        }
        figures = {name: it.exponential() for name, it in (ratios | {"overall": self._log_ratio}).items()}
        chart = Dots("Regret of A over that of B", "Ratio (dashed: level; left: A is better)", figures, 1, digits=2)
        of_times = "The two may have been timed on different machines."
        sections = [
            Section("At the end", charts=[chart], table=self.table()),
            *curve_sections([first, second], of_times),
        ]
        commands = [it.made_with["command"] for it in (first, second)]
        return Page(
            f"{first.learner} against {second.learner}",
            self.finding,
            sections,
            [task.rules for task in first.tasks.values()],
            self.sample,
            [*commands, command_line(["ballyhoo", "compare", "FIRST", "SECOND", "--report", "report.html"])],
            self.table().notes,
            list(dict.fromkeys(it.made_with["software"] for it in (first, second))),
            for_print=True,
        )

    def to_json(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return {
            "first": self.first.learner,
            "second": self.second.learner,
            "steps": self.first.steps,
            "finding": self.finding,
            "caveats": list(self.caveats),
            "better": self.better,
            "seeds_needed": self.seeds_needed,
            "overall": self.overall.to_json() | self._log_ratio.exponential().to_json("ratio"),
            "tasks": {name: task.to_json() for name, task in self.tasks.items()},
        }

    @property
    def _log_ratio(self) -> Uncertain:
        return self.first.log_relative_regret() - self.second.log_relative_regret()

    @property
    def _seeds(self) -> int:
        return min(len(task.curves) for it in (self.first, self.second) for task in it.tasks.values())
