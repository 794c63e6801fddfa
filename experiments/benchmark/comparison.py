"""Any number of learners, ranked by the verdicts on all their pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, pairwise, permutations
from math import comb
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source, flag_words
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import command_line, counted, listed
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.charts import curve_sections, final_chart
from ballyhoo.experiments.benchmark.pair import Difference, Pair
from ballyhoo.experiments.benchmark.protocol import LEVEL, OVERRUN, PROTOCOL
from ballyhoo.experiments.benchmark.reasons import reason_sections
from ballyhoo.experiments.benchmark.relative import relative_figure
from ballyhoo.experiments.benchmark.results import Results, published
from ballyhoo.experiments.benchmark.search import unequal_tuning
from ballyhoo.experiments.benchmark.summary import RELATIVE_REGRET, measure_notes, mismatch, preset_notes


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Learners' results on the same tasks, under one protocol. Every interval is across their seeds.

    `tasks`, `overall`, `better` and `seeds_needed` are those of the first two, which is the first of `pairs`.

    Attributes:
        learners: Their results, in the order in which they were given.
        caveats: What a reader must know of any, such as that it is unofficial.
        folders: By a learner's name, where its runs are, if that is known.
    """

    learners: tuple[Results, ...]
    caveats: tuple[str, ...] = ()
    folders: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, *learners: Results) -> "Comparison":
        """Check that results can be compared. An official one can stand beside one with only some of its tasks.

        Args:
            *learners: Two or more learners' results.

        Returns:
            Their comparison.

        Raises:
            InputError: If they were made under different protocols.
        """
        caveats = tuple(dict.fromkeys(caveat for it in learners for caveat in it.caveats))
        fewest = min((it.tasks.keys() for it in learners), key=len)
        learners = tuple(_cut_to(list(fewest), it) for it in learners)
        for one, other in permutations(learners, 2):
            if reason := mismatch(one, other):
                raise InputError(
                    f"{one.learner} and {other.learner} were made under different protocols, so they cannot be "
                    f"compared: {reason}.{_remedy(one, other) or _remedy(other, one)}"
                )
        return cls(learners, caveats)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair, each with a verdict that allows for the others."""
        return [self._pair(first, second) for first, second in combinations(self.learners, 2)]

    @cached_property
    def ranked(self) -> list[Results]:
        """The results by relative regret, the best first."""
        return sorted(self.learners, key=lambda it: it.relative_regret.mean)

    @property
    def ranking(self) -> list[str]:
        """Their names in that order. `finding` says how much of the order is beyond noise."""
        return [it.learner for it in self.ranked]

    @property
    def first(self) -> Results:
        """The results that were given first."""
        return self.learners[0]

    @property
    def second(self) -> Results:
        """The results that were given second."""
        return self.learners[1]

    @property
    def tasks(self) -> dict[str, Difference]:
        """By the task's name."""
        return self.pairs[0].tasks

    @property
    def overall(self) -> Difference:
        """In relative regret. Its interval excludes 0 just when the verdict is that they differ."""
        return self.pairs[0].overall

    @property
    def better(self) -> str | None:
        """`first` or `second`; or None if these seeds cannot tell."""
        return self.pairs[0].better

    @property
    def seeds_needed(self) -> int | None:
        """If it cannot tell: about how many seeds of each would, four times in five, were the gap as it seems."""
        return self.pairs[0].seeds_needed

    @property
    def finding(self) -> str:
        """The answer, and then anything that one learner had more of: decisions, imagined ones, help or tuning."""
        sentences = [self.pairs[0].finding] if self._is_one_pair else self._order_in_words()
        fewest, *_, most = sorted(self.learners, key=lambda it: it.decisions)
        if most.decisions - fewest.decisions > 2 * OVERRUN * most.steps:
            sentences.append(
                f"But {most.learner} made {most.decisions:,} decisions a run, and {fewest.learner} only "
                f"{fewest.decisions:,}."
            )
        for it in self.learners:
            if it.imagined:
                sentences.append(f"{it.learner} also imagined {it.imagined:,} decisions a run.")
            sentences += [f"{it.learner} {deed}." for deed in it.outside_help]
        sentences += unequal_tuning({it.learner: it.search for it in self.learners})
        return " ".join(sentences)

    @property
    def sample(self) -> str:
        """The budget and the seeds, in words."""
        seeds = [str(len(next(iter(it.tasks.values())).curves)) for it in self.learners]
        return f"{counted(len(self.first.tasks), 'task')}, {self.first.steps:,} decisions a run, {listed(seeds)} seeds"

    def table(self) -> Table:
        """For two learners, a row for each task and one for all of them. For more, a row for each learner."""
        return self._differences() if self._is_one_pair else self._ranks()

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order. The last is the answer."""
        table, head = self.table(), f"{self._title}: {self.sample}."
        if self._is_one_pair:
            return [head, replace(table, notes=()), "\n".join(table.notes), self.finding]
        # A terminal has no room for an interval on every task.
        rows = [[*row[:3], *(cell.mean for cell in row[3:] if isinstance(cell, Estimate))] for row in table.rows]
        neighbours = [self._pair(first, second).finding for first, second in pairwise(self.ranked)]
        return [head, replace(table, rows=rows, notes=()), "\n".join(table.notes), *neighbours, self.finding]

    def page(self, why: bool = False) -> Page:
        """The figure and the table for a paper, the verdict on each pair, and the curves.

        With `why`, it also plays the stored agents of the best two that have any, to show where they differ.
        """
        sections = [Section("At the end", charts=[final_chart(self.ranked)], table=self.table())]
        if not self._is_one_pair:
            verdicts = [self._pair(first, second).finding for first, second in combinations(self.ranked, 2)]
            sections.append(Section("Each pair", points=verdicts))
        if why:
            sections += reason_sections(self.ranked, self.folders)
        sections += curve_sections(self.ranked, "They may have been timed on different machines.")
        sides = ["FIRST", "SECOND"] if self._is_one_pair else ["FIRST", "SECOND", "MORE"]
        commands = [it.made_with["command"] for it in self.learners]
        return Page(
            self._title,
            self.finding,
            sections,
            [task.rules for task in self.first.tasks.values()],
            self.sample,
            [*commands, command_line(["ballyhoo", "compare", *sides, "--report", "report.html"])],
            self.table().notes,
            list(dict.fromkeys(it.made_with["software"] for it in self.learners)),
            for_print=True,
        )

    def to_json(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        learners = [
            {"learner": it.learner, "ranks": list(self._ranks_of(it)), **it.relative_regret.to_json("relative_regret")}
            for it in self.ranked
        ]
        return self.pairs[0].to_json() | {
            "steps": self.first.steps,
            "finding": self.finding,
            "caveats": list(self.caveats),
            "ranking": self.ranking,
            "learners": learners,
            "pairs": [pair.to_json() for pair in self.pairs],
        }

    @property
    def _is_one_pair(self) -> bool:
        return len(self.learners) == 2

    @property
    def _title(self) -> str:
        return f"{self.first.learner} against {listed([it.learner for it in self.learners[1:]])}"

    def _pair(self, first: Results, second: Results) -> Pair:
        return Pair(first, second, comb(len(self.learners), 2))

    def _beaten_by(self, one: Results) -> list[str]:
        return [other.learner for other in self.ranked if self._pair(one, other).better == "first"]

    def _ranks_of(self, one: Results) -> tuple[int, int]:
        """The best and the worst place that the verdicts leave open to it."""
        verdicts = [self._pair(one, other).better for other in self.learners]
        return 1 + verdicts.count("second"), len(self.learners) - verdicts.count("first")

    def _order_in_words(self) -> list[str]:
        sentences = [f"By relative regret, from the best: {', '.join(self.ranking)}."]
        beaten = {it.learner: self._beaten_by(it) for it in self.ranked}
        wins = [f"{name} is better than {listed(others)}" for name, others in beaten.items() if others]
        allowing = f"Allowing for {len(self.pairs)} pairs"
        if not wins:
            return [*sentences, f"{allowing}, these seeds cannot tell any two apart."]
        sentences.append(f"{allowing}, {'; '.join(wins)}.")
        if not all(pair.better for pair in self.pairs):
            sentences.append("These seeds cannot tell any other two apart.")
        return sentences

    def _ranks(self) -> Table:
        names, rows = list(self.first.tasks), list[list[Cell]]()
        for it in self.ranked:
            best, worst = self._ranks_of(it)
            by_task = [relative_figure(it.tasks[name]) for name in names]
            rows.append([it.learner, str(best) if best == worst else f"{best}-{worst}", it.relative_regret, *by_task])
        notes = [
            f"Lower is better. {RELATIVE_REGRET} Each task's figure is on the same scale.",
            "Brackets are 95% intervals across seeds, each by itself. The ranks are those that the seeds leave open, "
            f"at 95% for all {len(self.pairs)} pairs at once, allowing for added seeds and for unseen failures.",
        ]
        return Table(["learner", "rank", "relative regret", *names], rows, digits=2, notes=[*notes, *self._notes])

    def _differences(self) -> Table:
        labelled = {f"{name} ({self.first.tasks[name].unit})": it for name, it in self.tasks.items()}
        rows: list[list[Cell]] = [
            [label, it.first, it.second, it.difference, it.probability_of_improvement, *_passing(it)]
            for label, it in (labelled | {"relative regret": self.overall}).items()
        ]
        passing = [f"{side} passes {LEVEL} at" for side in "AB"]
        notes = [
            f"A is {self.first.learner}, and B is {self.second.learner}. Lower regret is better. {RELATIVE_REGRET}",
            "Brackets are 95% intervals across seeds. Go by the last row's A - B, which alone allows for added seeds "
            "and for unseen failures.",
            "P(A better) is the probability of improvement: that a run of A has less regret than a run of B.",
            f"A learner passes {LEVEL} at the first measure, in decisions, from which its mean regret stays lower.",
            *self._notes,
        ]
        return Table(["task", "A", "B", "A - B", "P(A better)", *passing], rows, digits=4, notes=notes)

    @property
    def _notes(self) -> list[str]:
        return [*measure_notes(self.first), *preset_notes(self.learners), *self.caveats]


def _cut_to(names: list[str], results: Results) -> Results:
    """An official result on these tasks alone, or any other as it is."""
    return results.only(names) if set(names) < results.tasks.keys() and not results.departures else results


def _passing(difference: Difference) -> list[Cell]:
    return [decisions or "not reached" for decisions in difference.decisions_to_pass]


def _remedy(own: Results, other: Results) -> str:
    """A sentence with the command that runs one of them as the other was run, if there is one."""
    if own.version == PROTOCOL.version and other.version not in (None, own.version):
        return f" Run {other.learner} again, in a new folder, and it will be of version {own.version}."
    if own.version not in (None, PROTOCOL.version):
        return ""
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
